add_library(kernscope_model OBJECT
  array.cpp
  bind_arguments.cpp
  build_options.cpp
  checks.cpp
  compare.cpp
  contents.cpp
  element_type.cpp
  files.cpp
  finding.cpp
  finding_text.cpp
  geometry.cpp
  inline_launch.cpp
  launch_file.cpp
  launch_file_buffers.cpp
  launch_file_launches.cpp
  launch_template.cpp
  limits.cpp
  npy.cpp
  number.cpp
  report.cpp
  suppressions.cpp
  text.cpp
  toml_value.cpp
)
target_link_libraries(kernscope_model PUBLIC fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
