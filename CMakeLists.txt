cmake_minimum_required(VERSION 3.25)
project(Kernscope VERSION 0.1.0 LANGUAGES C CXX ASM)

option(KERNSCOPE_TESTS "Build the tests" ON)

include(cmake/Compiler.cmake)
include(cmake/StaticLLVM.cmake)
include(cmake/Embed.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)
find_library(KERNSCOPE_XXHASH xxhash REQUIRED)

add_subdirectory(model)
add_subdirectory(emulator)
add_subdirectory(device)
add_subdirectory(library)
add_subdirectory(cli)

if(KERNSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
