add_library(kernscope_view OBJECT array_slice.cpp export.cpp heat_map.cpp plane.cpp slice_text.cpp statistics.cpp)
target_link_libraries(kernscope_view PUBLIC fmt::fmt PNG::PNG)
