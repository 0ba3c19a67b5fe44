find_package(GTest REQUIRED)
find_library(KERNSCOPE_RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

add_library(kernscope_test_support OBJECT support/conversation.cpp support/process.cpp support/scratch.cpp)
target_link_libraries(kernscope_test_support PUBLIC kernscope_library)
target_compile_definitions(kernscope_test_support PUBLIC
  KERNSCOPE_ROOT="${PROJECT_SOURCE_DIR}" KERNSCOPE_PROGRAM="$<TARGET_FILE:kernscope>")
add_dependencies(kernscope_test_support kernscope)

add_library(kernscope_test_kernels OBJECT support/kernel_run.cpp)
target_compile_options(kernscope_test_kernels PRIVATE -O0)
target_link_libraries(kernscope_test_kernels PRIVATE kernscope_test_support GTest::gmock)

# Stands in for NVIDIA's driver, in a folder of its own that only tests put on the loader's path.
add_library(kernscope_fake_cuda SHARED device/fake_cuda.cpp)
set_target_properties(kernscope_fake_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake-cuda)

add_executable(kernscope-tests
  cli/batch_test.cpp
  cli/causes_test.cpp
  cli/cuda_test.cpp
  cli/diff_test.cpp
  cli/hostile_test.cpp
  cli/init_test.cpp
  cli/limits_test.cpp
  cli/oclgrind_test.cpp
  cli/outputs_test.cpp
  cli/record_test.cpp
  cli/run_test.cpp
  cli/saved_files_test.cpp
  cli/suppressions_test.cpp
  cli/terminal_test.cpp
  cli/translate_test.cpp
  cli/verdict_test.cpp
  cli/via_test.cpp
  cli/view_test.cpp
  compatibility/stored_files_test.cpp
  device/cuda_driver_test.cpp
  device/cuda_gpu_test.cpp
  device/limits_sweep_test.cpp
  device/opencl_test.cpp
  emulator/atomics_test.cpp
  emulator/backend_test.cpp
  emulator/builtin_coverage_test.cpp
  emulator/builtins_test.cpp
  emulator/cases_test.cpp
  emulator/code_cache_test.cpp
  emulator/images_test.cpp
  emulator/lanes/divergent_kernel.cpp
  emulator/lanes/random_lanes_test.cpp
  emulator/lanes/regions_test.cpp
  emulator/lanes/same_in_lanes.cpp
  emulator/language_test.cpp
  emulator/maths_accuracy_test.cpp
  emulator/memory_test.cpp
  emulator/race_model_test.cpp
  emulator/races_test.cpp
  emulator/random_kernels_test.cpp
  emulator/robustness_test.cpp
  emulator/sub_groups_test.cpp
  emulator/sync_test.cpp
  emulator/uninit_test.cpp
  emulator/values/aggregate_kernel.cpp
  emulator/values/aggregates_test.cpp
  emulator/values/private_test.cpp
  il/errors_test.cpp
  il/instructions_test.cpp
  il/programs_test.cpp
  model/array_slice_test.cpp
  model/compare_test.cpp
  model/cuda_compile_test.cpp
  model/cuda_launch_test.cpp
  model/cuda_signatures_test.cpp
  model/launch_file_test.cpp
  model/limits_test.cpp
  model/npy_test.cpp
  model/number_test.cpp
  model/plane_test.cpp
  model/ptx_errors_test.cpp
  model/ptx_syntax_test.cpp
  model/region_test.cpp
  model/report_test.cpp
  model/struct_layout_test.cpp
  stencil/errors_test.cpp
  stencil/random_stencils_test.cpp
  stencil/values_test.cpp
  support/main.cpp
  support/random_kernel.cpp
)
target_compile_definitions(kernscope-tests PRIVATE KERNSCOPE_CLANG="${KERNSCOPE_CLANG}")
set_source_files_properties(device/cuda_driver_test.cpp PROPERTIES
  COMPILE_DEFINITIONS KERNSCOPE_FAKE_CUDA="${CMAKE_CURRENT_BINARY_DIR}/fake-cuda")
add_dependencies(kernscope-tests kernscope_fake_cuda)
# Tests spend their time in the library, and compile much faster unoptimised.
target_compile_options(kernscope-tests PRIVATE -O0)
target_link_libraries(kernscope-tests PRIVATE
  kernscope_test_support kernscope_test_kernels kernscope_drivers GTest::gmock GTest::gtest ${KERNSCOPE_RAPIDCHECK} nlohmann_json::nlohmann_json PNG::PNG)
gtest_discover_tests(kernscope-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_subdirectory(cuda)
add_subdirectory(debug)
add_subdirectory(emulator/cuda)
add_subdirectory(emulator/matrix)
add_subdirectory(fuzz)
if(Qt6_FOUND)
  add_subdirectory(gui)
endif()
add_subdirectory(library)
add_subdirectory(opencl)
add_subdirectory(oracle)

add_executable(kernscope-bench bench/bench.cpp bench/small_launch.cpp)
target_link_libraries(kernscope-bench PRIVATE kernscope_test_support CLI11::CLI11 nlohmann_json::nlohmann_json OpenCL::OpenCL)
