add_library(kernscope_gui_user OBJECT display.cpp user.cpp)
target_link_libraries(kernscope_gui_user PUBLIC kernscope_gui kernscope_test_support Qt6::Test)

kernscope_tool(kernscope-screenshots screenshots.cpp)
kernscope_tool(kernscope-gui-bench bench.cpp)
kernscope_test_program(kernscope-gui-tests)
kernscope_sources(kernscope-gui-tests . EXCEPT "(bench|display|screenshots|user).cpp")
target_link_libraries(kernscope-gui-tests PRIVATE kernscope_test_kernels)
add_dependencies(kernscope-gui-tests kernscope-gui)

# Objects do not pass from one object library through another.
foreach(program kernscope-screenshots kernscope-gui-bench kernscope-gui-tests)
  target_link_libraries(${program} PRIVATE kernscope_gui_user kernscope_gui)
endforeach()
