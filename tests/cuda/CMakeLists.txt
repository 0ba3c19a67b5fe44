# The programs are built by the tests themselves, which skip where there is no nvcc.
target_sources(kernscope-tests PRIVATE back_end_test.cpp code_image_test.cpp programs_test.cpp)
