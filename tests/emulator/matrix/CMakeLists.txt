add_library(kernscope_matrix_forms OBJECT
  forms.cpp movement_forms.cpp operands.cpp product_forms.cpp run_family.cpp)
target_link_libraries(kernscope_matrix_forms PUBLIC kernscope_library)

add_executable(kernscope-record-matrix record.cpp)
target_link_libraries(kernscope-record-matrix PRIVATE kernscope_matrix_forms)

target_sources(kernscope-tests PRIVATE findings_test.cpp hardware_test.cpp ../dwarf_test.cpp
               $<TARGET_OBJECTS:kernscope_matrix_forms>)
