#pragma once

#include "exec/common/commands.hpp"

// A program's callbacks run on a thread of their own, as under a driver, since one may wait for the thread
// that has submitted it.
namespace kernscope::core::exec {

CommandPtr submit_callback(Frontier after, std::function<void()> callback);
bool is_in_callback();
bool has_due_callbacks();
/// Waits a while for those that are due, unless they wait for the program, so that the commands behind them
/// still run within their calls.
void give_way_to_callbacks();

}  // namespace kernscope::core::exec
