add_library(kernscope_gui OBJECT
  launch_form.cpp
  main_window.cpp
  menus.cpp
  panels/buffers_panel.cpp
  panels/compare_panel.cpp
  panels/element_menu.cpp
  panels/lanes_panel.cpp
  panels/launches_panel.cpp
  panels/list_panels.cpp
  panels/range_grid.cpp
  panels/range_panel.cpp
  panels/timeline_panel.cpp
  panels/ulp_histogram.cpp
  panels/variables_panel.cpp
  session.cpp
  source/highlighter.cpp
  source/line_marks.cpp
  source/source_editor.cpp
  source/source_panel.cpp
  source/text_file.cpp
  start_page.cpp
  theme.cpp
  timeline/profile_view.cpp
  timeline/timeline_chart.cpp
  widgets/item_model.cpp
  widgets/item_view.cpp
  widgets/map_painting.cpp
  widgets/map_view.cpp
  widgets/message_bar.cpp
  widgets/plane_model.cpp
  worker.cpp
)
qt_wrap_cpp(session_signals session.hpp)
target_sources(kernscope_gui PRIVATE ${session_signals})
target_compile_definitions(kernscope_gui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(kernscope_gui PUBLIC kernscope_library Qt6::Widgets)

add_executable(kernscope-gui main.cpp)
target_link_libraries(kernscope-gui PRIVATE kernscope_gui)
