#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// One launch given by flags, in place of a launch file.
struct InlineLaunch {
  std::string kernel;
  std::string options;
  std::string global;
  std::string local;
  std::string offset;
  std::vector<std::string> arguments;  ///< Each is NAME=VALUE.
  std::string grid;
  std::string shared;
  std::string domain;

  bool operator==(const InlineLaunch&) const = default;
};

LaunchPlan make_plan(const std::filesystem::path& source, const InlineLaunch& launch);

/// With commas between them.
std::optional<std::vector<Number>> parse_numbers(std::string_view text);
/// "64", "16,16" or "16x16". Throws InputError, which speaks of `what`.
std::vector<std::uint64_t> parse_sizes(std::string_view what, const std::string& text);

}  // namespace kernscope::core
