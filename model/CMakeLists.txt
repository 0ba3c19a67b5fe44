add_library(kernscope_model OBJECT)
kernscope_sources(kernscope_model . EXCEPT cpp_tokens)
target_include_directories(kernscope_model SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(kernscope_model PRIVATE kernscope_llvm_headers)
target_link_libraries(kernscope_model PUBLIC Boost::headers PNG::PNG fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
  ${KERNSCOPE_LZ4} ${KERNSCOPE_XXHASH} ${KERNSCOPE_ZSTD} ${CMAKE_DL_LIBS})

# Apart, since the worker links the model but must not have Clang: it never lexes, so the linker drops the callers.
add_library(kernscope_lexer OBJECT source/cpp_tokens.cpp)
target_link_libraries(kernscope_lexer PRIVATE kernscope_llvm_headers)
