add_library(kernscope_model OBJECT)
kernscope_sources(kernscope_model .)
target_include_directories(kernscope_model SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
# The worker reads no buffer files, so the linker leaves libpng out of it.
target_link_libraries(kernscope_model PUBLIC PNG::PNG fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
  ${KERNSCOPE_LZ4} ${KERNSCOPE_XXHASH} ${KERNSCOPE_ZSTD} ${CMAKE_DL_LIBS})
