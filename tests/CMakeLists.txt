find_package(GTest REQUIRED)
find_library(KERNSCOPE_RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

# Stands in for NVIDIA's driver, in a folder of its own that only tests put on the loader's path.
add_library(kernscope_fake_cuda SHARED device/fake_cuda.cpp)
set_target_properties(kernscope_fake_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake-cuda)

# An ordinary OpenCL program, for exec to check.
add_executable(kernscope-test-host)
kernscope_sources(kernscope-test-host exec/opencl/host)
target_compile_options(kernscope-test-host PRIVATE -O0 -g1)
target_link_libraries(kernscope-test-host PRIVATE OpenCL::OpenCL Threads::Threads)

add_library(kernscope_test_support OBJECT)
kernscope_sources(kernscope_test_support support EXCEPT gtest/)
target_link_libraries(kernscope_test_support PUBLIC kernscope_library nlohmann_json::nlohmann_json)
# Only this target knows where the checkout is, so that ccache can serve the tests to another.
target_compile_definitions(kernscope_test_support PRIVATE
  KERNSCOPE_ROOT="${PROJECT_SOURCE_DIR}" KERNSCOPE_BUILD="${PROJECT_BINARY_DIR}"
  KERNSCOPE_PROGRAM="$<TARGET_FILE:kernscope>" KERNSCOPE_HOST="$<TARGET_FILE:kernscope-test-host>"
  KERNSCOPE_PLATFORM="$<TARGET_FILE:kernscope_opencl>" KERNSCOPE_FAKE_CUDA="$<TARGET_FILE_DIR:kernscope_fake_cuda>")
add_dependencies(kernscope_test_support kernscope kernscope-test-host kernscope_fake_cuda)

add_library(kernscope_test_kernels OBJECT)
kernscope_sources(kernscope_test_kernels support/gtest EXCEPT main.cpp)
target_compile_options(kernscope_test_kernels PRIVATE -O0)
target_link_libraries(kernscope_test_kernels PRIVATE kernscope_test_support GTest::gmock)

# Tests spend their time in the library, and compile much faster unoptimised.
function(kernscope_test_program name)
  add_executable(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE kernscope_test_support GTest::gmock GTest::gtest ${KERNSCOPE_RAPIDCHECK})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES ${ARGN})
endfunction()

# Programs that no test runs are built when they are asked for.
function(kernscope_tool name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE kernscope_test_support)
endfunction()

# Optimised, unlike the tests, as they handle millions of results.
add_library(kernscope_oracle OBJECT)
kernscope_sources(kernscope_oracle emulator/compiler/frontend/ptx/oracle emulator/runtime/matrix
                  EXCEPT "(main|record|_test).cpp")
target_link_libraries(kernscope_oracle PUBLIC kernscope_library)
kernscope_tool(kernscope-oracle emulator/compiler/frontend/ptx/oracle/main.cpp)
target_link_libraries(kernscope-oracle PRIVATE kernscope_oracle CLI11::CLI11)
kernscope_tool(kernscope-record-matrix emulator/runtime/matrix/record.cpp)
target_link_libraries(kernscope-record-matrix PRIVATE kernscope_oracle)

kernscope_test_program(kernscope-tests)
kernscope_sources(kernscope-tests cli compatibility device emulator exec model
                  EXCEPT "/oracle/|/passes/ir/|/host/|fake_cuda|vector_clock|/matrix/(.*forms|operands|record|run_family)")
target_sources(kernscope-tests PRIVATE support/gtest/main.cpp ../exec/common/host_layout.cpp)
target_compile_definitions(kernscope-tests PRIVATE KERNSCOPE_CLANG="${KERNSCOPE_CLANG}")
target_link_libraries(kernscope-tests PRIVATE kernscope_test_kernels kernscope_drivers kernscope_oracle PNG::PNG)

# The library hides LLVM, so tests that need its types link the emulator's objects themselves.
add_executable(kernscope-pass-tests)
kernscope_sources(kernscope-pass-tests emulator/compiler/passes/ir)
target_sources(kernscope-pass-tests PRIVATE emulator/runtime/races/vector_clock_test.cpp)
target_compile_options(kernscope-pass-tests PRIVATE -O0)
target_link_libraries(kernscope-pass-tests PRIVATE
  kernscope_emulator kernscope_model kernscope_static_llvm GTest::gmock GTest::gtest_main ${KERNSCOPE_RAPIDCHECK})
gtest_discover_tests(kernscope-pass-tests DISCOVERY_MODE PRE_TEST)

add_subdirectory(fuzz)
if(Qt6_FOUND)
  add_subdirectory(gui)
endif()
add_subdirectory(library)

kernscope_tool(kernscope-bench bench/bench.cpp bench/long_kernels.cpp bench/small_launch.cpp)
target_link_libraries(kernscope-bench PRIVATE CLI11::CLI11 OpenCL::OpenCL)
