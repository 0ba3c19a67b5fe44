#pragma once

#include "emulator/debugger/values/environment.hpp"
#include "emulator/debugger/values/watched.hpp"

namespace kernscope::core::emulator::debug {

// Reads and changes values, as Debugger's calls of the same names say.

Value value_of(const std::string& text, const Expression& expression, const Viewpoint& view, Format format);
std::vector<Value> locals_in(const Environment& environment);
std::vector<Value> globals_in(const Environment& environment, bool with_buffers);
std::vector<Value> children_of(const Environment& environment, const std::string& expression,
                               std::uint64_t first, std::uint64_t count);
std::vector<std::string> lanes_of(const Environment& environment, const std::string& expression,
                                  Format format);

/// What it takes to give the target that value. Throws InputError if it cannot be done.
Edit plan_assignment(const Environment& environment, const std::string& target, const std::string& value);

/// Replays the run as far as its horizon, and comes back. Throws InputError if it is interrupted.
History find_writes(Timeline& timeline, Watched& watched);

/// Those that the work-item's frames have names for.
std::vector<LocalArray> find_local_arrays(const Environments& environments, WorkItem who);

}  // namespace kernscope::core::emulator::debug
