# A project of its own, built against an installed Kernscope.
cmake_minimum_required(VERSION 3.16)
project(Saxpy CXX)

find_package(Kernscope 0.1 REQUIRED)

add_executable(saxpy saxpy.cpp)
target_link_libraries(saxpy PRIVATE Kernscope::kernscope)

enable_testing()
add_test(NAME host_program COMMAND saxpy ${PROJECT_SOURCE_DIR}/../saxpy.cl)
kernscope_add_test(NAME runs_clean FILES ../saxpy.toml)
kernscope_add_test(NAME matches_opencl FILES ../saxpy.toml AGAINST opencl OPTIONS --ulp 4)
