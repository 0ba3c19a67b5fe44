target_sources(kernscope-tests PRIVATE
  cuda_variables_test.cpp
  dap_client.cpp
  dap_test.cpp
  debugged.cpp
  expressions_test.cpp
  prompt_test.cpp
  stops_test.cpp
  time_travel_test.cpp
  transcripts_test.cpp
)
