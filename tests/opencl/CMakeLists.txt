add_executable(kernscope-test-host correct_scenarios.cpp faulty_scenarios.cpp host.cpp)
target_compile_options(kernscope-test-host PRIVATE -O0 -g1)
target_link_libraries(kernscope-test-host PRIVATE OpenCL::OpenCL Threads::Threads)

add_executable(kernscope-exec-tests ../support/main.cpp capture_test.cpp completeness_test.cpp exec_test.cpp)
target_compile_options(kernscope-exec-tests PRIVATE -O0)
target_compile_definitions(kernscope-exec-tests PRIVATE KERNSCOPE_HOST="$<TARGET_FILE:kernscope-test-host>"
                           KERNSCOPE_PLATFORM="$<TARGET_FILE:kernscope_opencl>")
add_dependencies(kernscope-exec-tests kernscope-test-host)
target_link_libraries(kernscope-exec-tests PRIVATE kernscope_test_support kernscope_test_kernels GTest::gmock
                      GTest::gtest nlohmann_json::nlohmann_json)
gtest_discover_tests(kernscope-exec-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
