# These see only the public headers, as a user's program does.
add_executable(kernscope-library-tests
  ../support/main.cpp
  arrays_test.cpp
  compose_test.cpp
  il_test.cpp
  install_test.cpp
  launch_errors_test.cpp
  launch_test.cpp
  matchers_test.cpp
  operations_test.cpp
  profile_test.cpp
  queues_test.cpp
  stencil_test.cpp
  threads_test.cpp
)
target_compile_options(kernscope-library-tests PRIVATE -O0)
add_dependencies(kernscope-library-tests kernscope-test-host)
set_source_files_properties(install_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "KERNSCOPE_BUILD=\"${PROJECT_BINARY_DIR}\";KERNSCOPE_CMAKE=\"${CMAKE_COMMAND}\";KERNSCOPE_CTEST=\"${CMAKE_CTEST_COMMAND}\"")
target_link_libraries(kernscope-library-tests PRIVATE
  kernscope_test_support GTest::gmock GTest::gtest ${KERNSCOPE_RAPIDCHECK} nlohmann_json::nlohmann_json)
gtest_discover_tests(kernscope-library-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_executable(kernscope-sample ${PROJECT_SOURCE_DIR}/samples/host/saxpy.cpp)
target_link_libraries(kernscope-sample PRIVATE kernscope_library)

# The API's sources again under ThreadSanitizer. The program's own copies take the place of the library's.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_cxx_source_compiles("int main() {}" KERNSCOPE_HAS_TSAN)
if(KERNSCOPE_SANITIZE OR NOT KERNSCOPE_HAS_TSAN)
  add_test(NAME tsan.Threads COMMAND ${CMAKE_COMMAND} -E echo "skipped: this build has no ThreadSanitizer")
  set_tests_properties(tsan.Threads PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()
add_executable(kernscope-tsan-tests ../support/main.cpp threads_test.cpp ${KERNSCOPE_API_SOURCES}
  ${PROJECT_SOURCE_DIR}/model/event_log.cpp)
# The linter is to see these sources as the ordinary build compiles them.
set_target_properties(kernscope-tsan-tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(kernscope-tsan-tests PRIVATE -fsanitize=thread -O0 -g1)
target_link_options(kernscope-tsan-tests PRIVATE -fsanitize=thread)
target_link_libraries(kernscope-tsan-tests PRIVATE kernscope_test_support GTest::gmock GTest::gtest)
gtest_discover_tests(kernscope-tsan-tests TEST_PREFIX tsan. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
