add_library(kernscope_gui OBJECT)
kernscope_sources(kernscope_gui . EXCEPT gui/main.cpp)
qt_wrap_cpp(session_signals session/session.hpp)
target_sources(kernscope_gui PRIVATE ${session_signals})
target_compile_definitions(kernscope_gui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(kernscope_gui PUBLIC kernscope_library Qt6::Widgets)

add_executable(kernscope-gui main.cpp)
target_link_libraries(kernscope-gui PRIVATE kernscope_gui)
