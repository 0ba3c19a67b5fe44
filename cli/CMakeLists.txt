find_library(KERNSCOPE_LIBEDIT edit REQUIRED)

add_executable(kernscope)
kernscope_sources(kernscope .)
target_compile_definitions(kernscope PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernscope PRIVATE kernscope_library CLI11::CLI11 nlohmann_json::nlohmann_json ${KERNSCOPE_LIBEDIT})
add_dependencies(kernscope kernscope_opencl kernscope_cudart)
