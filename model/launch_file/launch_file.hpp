#pragma once

#include <filesystem>
#include <string>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

inline constexpr int kLaunchFileFormat = 1;

/// Reads the file with its source and data files. Throws InputError with the place of the first mistake.
LaunchPlan read_launch_file(const std::filesystem::path& path);

/// False for TOML of another kind, such as a profile or a project's settings; true for a file that is broken.
bool may_be_launch_file(const std::filesystem::path& path);

/// As it is written. Throws InputError for an unknown language.
ProgramSource read_source(const std::filesystem::path& path, std::string options,
                          std::filesystem::path folder);

/// Throws InputError unless `name` can also name a file, as it does under --out.
void check_buffer_name(const std::string& name);

}  // namespace kernscope::core
