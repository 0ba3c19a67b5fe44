#pragma once

#include "library/session/debug/debug_session.hpp"

// Words for the debugger's state, which all its views share. Users' text is as it was written.
namespace kernscope::core {

inline constexpr std::string_view kNoMoreRaces = "From here on, races are not looked for in this launch.";

/// "saxpy.cl:4"
std::string place_text(const SourceLocation& where);
/// "launch 2", or "launch 2, repeat 7"
std::string run_text(const debug::Debugger& debugger, debug::RunId run);
/// "saxpy, global 4096, local 64"
std::string launch_text(const debug::LaunchInfo& launch);
/// "at a barrier"
std::string_view state_text(debug::ItemState state);
/// "0-15, 32" by the work-items' places in their group.
std::string items_text(const debug::LaunchInfo& launch, const std::vector<std::uint32_t>& items);
/// "at saxpy.cl:4, workitem 7, if x[i] > 0"
std::string breakpoint_text(const debug::Breakpoint& breakpoint);
/// For a watchpoint's stop: "out[17] changes from 0 to 5 at k.cl:9"
std::string access_text(const debug::Stop& stop);

/// Reads "3", "3 1", "3,1" or "(3, 1)". Throws InputError.
Size3 parse_id(std::string_view text);
/// Splits off a breakpoint's `workitem ID`, `group ID`, `thread ID` and `if CONDITION`, and returns what
/// comes before.
std::string parse_clauses(std::string_view text, debug::BreakpointRequest& request);
/// For a single field, which holds a condition, or those clauses. Throws InputError.
debug::BreakpointRequest with_clauses(debug::BreakpointRequest request, std::string_view text);
/// What that would read.
std::string clauses_text(const debug::BreakpointRequest& request);

}  // namespace kernscope::core
