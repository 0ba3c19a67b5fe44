add_executable(kernscope
  batch.cpp
  command_devices.cpp
  command_diff.cpp
  command_init.cpp
  command_limits.cpp
  command_record.cpp
  command_run.cpp
  job_process.cpp
  launch_files.cpp
  main.cpp
  monitor.cpp
  report_text.cpp
  reporter.cpp
  run_options.cpp
)
target_compile_definitions(kernscope PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernscope PRIVATE kernscope_library CLI11::CLI11 nlohmann_json::nlohmann_json)
