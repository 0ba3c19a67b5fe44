#pragma once

#include "model/plan/launch_plan.hpp"
#include "model/toml/toml_value.hpp"

// Readers for the tables of a launch file. `plan` holds what has been read so far.
namespace kernscope::core::launch_file {

PlannedBuffer read_buffer(const TomlValue& table, const LaunchPlan& plan);
Expectation read_expectation(const TomlValue& table, const LaunchPlan& plan);
PlannedLaunch read_launch(const TomlValue& table, const LaunchPlan& plan);

/// Fails at `place` if there is no such buffer.
const PlannedBuffer& buffer_named(const std::string& name, const TomlValue& place, const LaunchPlan& plan);

}  // namespace kernscope::core::launch_file
