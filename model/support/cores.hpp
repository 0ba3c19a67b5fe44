#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>

namespace kernscope::core {

/// How many cores this process may use.
inline unsigned available_cores() {
  cpu_set_t cores;
  const bool known = ::sched_getaffinity(0, sizeof cores, &cores) == 0;
  return std::max(known ? static_cast<unsigned>(CPU_COUNT(&cores)) : std::thread::hardware_concurrency(), 1U);
}

}  // namespace kernscope::core
