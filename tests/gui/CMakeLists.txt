add_library(kernscope_gui_user OBJECT display.cpp user.cpp)
target_link_libraries(kernscope_gui_user PUBLIC kernscope_gui kernscope_test_support Qt6::Test)

# Objects do not pass from one object library through another.
function(add_gui_driver name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE kernscope_gui_user kernscope_gui kernscope_test_support)
endfunction()

add_gui_driver(kernscope-screenshots screenshots.cpp)
add_gui_driver(kernscope-gui-bench bench.cpp)
add_gui_driver(kernscope-gui-tests buffers_test.cpp main.cpp source_test.cpp tasks_test.cpp timeline_test.cpp)
target_compile_options(kernscope-gui-tests PRIVATE -O0)
target_link_libraries(kernscope-gui-tests PRIVATE kernscope_test_kernels GTest::gmock GTest::gtest nlohmann_json::nlohmann_json)
add_dependencies(kernscope-gui-tests kernscope-gui)
gtest_discover_tests(kernscope-gui-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
