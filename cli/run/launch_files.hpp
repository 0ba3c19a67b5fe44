#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/output/reporter.hpp"
#include "model/plan/launch_plan.hpp"

namespace kernscope::core::cli {

/// Each path, with a folder replaced by the launch files below it in sorted order. No file comes twice.
/// Throws InputError for a folder that has none.
std::vector<std::string> find_launch_files(const std::vector<std::string>& paths);

/// Every Nth file from the Ith on, for "I/N". Throws InputError for any other text.
std::vector<std::string> shard_of(const std::vector<std::string>& files, const std::string& shard);

/// A relative path that tells `file` from the others: its own below their common folder, without extension.
std::filesystem::path short_name(const std::string& file, const std::vector<std::string>& files);

/// For a command that takes no bare kernel source.
LaunchPlan read_plan_for(const std::string& command, const std::string& file);

/// Throws InputError, before anything runs, if an output would replace an input of one of these files. One
/// that is alone runs in this process, which learns of its inputs as it reads them.
void check_outputs(const OutputOptions& output, const std::vector<std::string>& files, bool is_alone);

}  // namespace kernscope::core::cli
