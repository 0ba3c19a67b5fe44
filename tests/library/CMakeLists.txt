# These see only the public headers, as a user's program does.
kernscope_test_program(kernscope-library-tests)
kernscope_sources(kernscope-library-tests .)
target_sources(kernscope-library-tests PRIVATE ../support/gtest/main.cpp)
target_compile_definitions(kernscope-library-tests PRIVATE
  KERNSCOPE_CMAKE="${CMAKE_COMMAND}" KERNSCOPE_CTEST="${CMAKE_CTEST_COMMAND}")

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
kernscope_test_program(kernscope-tsan-tests TEST_PREFIX tsan.)
kernscope_sources(kernscope-tsan-tests ${PROJECT_SOURCE_DIR}/library/src)
target_sources(kernscope-tsan-tests PRIVATE
  ../support/gtest/main.cpp threads_test.cpp ${PROJECT_SOURCE_DIR}/model/backend/event_log.cpp)
# The linter is to see these sources as the ordinary build compiles them.
set_target_properties(kernscope-tsan-tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(kernscope-tsan-tests PRIVATE -fsanitize=thread -g1)
target_link_options(kernscope-tsan-tests PRIVATE -fsanitize=thread)
