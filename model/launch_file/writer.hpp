#pragma once

#include <filesystem>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

enum class SourceIs : std::uint8_t {
  InItsFile,
  OnlyText,
  CopiedWithIncludes,  ///< The launch file and its folder can then be taken to another machine.
};

/// Writes the launches and buffers of a plan whose contents are plain bytes. For "x.toml", the contents and a
/// source that is only text go in the folder "x.data". Throws InputError.
void write_launch_file(const std::filesystem::path& path, const LaunchPlan& plan, SourceIs source);

}  // namespace kernscope::core
