# Optimised, unlike the tests, as it handles millions of results.
add_library(kernscope_oracle OBJECT
  float_forms.cpp
  forms.cpp
  integer_forms.cpp
  kernel_text.cpp
  operands.cpp
  recording.cpp
  results.cpp
  shared_forms.cpp
)
target_link_libraries(kernscope_oracle PUBLIC kernscope_library)

add_executable(kernscope-oracle main.cpp)
target_compile_options(kernscope-oracle PRIVATE -O0)
target_link_libraries(kernscope-oracle PRIVATE kernscope_oracle CLI11::CLI11)

target_sources(kernscope-tests PRIVATE arithmetic_test.cpp oracle_test.cpp)
target_link_libraries(kernscope-tests PRIVATE kernscope_oracle)
