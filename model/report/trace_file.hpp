#pragma once

#include <filesystem>
#include <vector>

#include "model/backend/time_span.hpp"

// A profile in Chrome's trace event format, which Perfetto reads: a process for each device and a thread for
// each track.
namespace kernscope::core {

inline constexpr int kTraceFormat = 1;

// These throw InputError.
void write_trace(const std::filesystem::path& path, const std::vector<TimeSpan>& spans);
/// Reads only what `write_trace` has written. The first span starts at 0.
std::vector<TimeSpan> read_trace(const std::filesystem::path& path);

}  // namespace kernscope::core
