find_library(KERNSCOPE_LIBEDIT edit REQUIRED)

add_executable(kernscope
  batch.cpp
  command_completion.cpp
  command_dap.cpp
  command_debug.cpp
  command_devices.cpp
  command_diff.cpp
  command_exec.cpp
  command_gui.cpp
  command_init.cpp
  command_limits.cpp
  command_manual.cpp
  command_record.cpp
  command_run.cpp
  command_translate.cpp
  command_view.cpp
  dap/adapter.cpp
  dap/adapter_breakpoints.cpp
  dap/adapter_values.cpp
  dap/channel.cpp
  dap/inbox.cpp
  debug/breakpoint_commands.cpp
  debug/commands.cpp
  debug/console.cpp
  debug/info_commands.cpp
  debug/line_editor.cpp
  debug/motion_commands.cpp
  debug/place_commands.cpp
  debug/value_commands.cpp
  exec/child.cpp
  exec/collector.cpp
  exec/completeness.cpp
  exec/replay.cpp
  job_process.cpp
  launch_files.cpp
  main.cpp
  monitor.cpp
  oclgrind_options.cpp
  report_text.cpp
  reporter.cpp
  run_options.cpp
  view_options.cpp
)
target_compile_definitions(kernscope PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernscope PRIVATE kernscope_library CLI11::CLI11 nlohmann_json::nlohmann_json ${KERNSCOPE_LIBEDIT})
add_dependencies(kernscope kernscope_opencl kernscope_cudart)
