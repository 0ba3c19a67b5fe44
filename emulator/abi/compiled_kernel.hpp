#pragma once

#include <memory>
#include <string>
#include <vector>

#include "emulator/abi/group_state.hpp"

namespace kernscope::core::emulator {

/// The symbol of the Region that resumes from `point`.
inline std::string region_name(std::uint32_t point) { return "region." + std::to_string(point); }
/// The same in lanes. Its range of x starts and ends on multiples of their number.
inline std::string wide_region_name(std::uint32_t point) { return "wide." + region_name(point); }

/// Either may be null; the RegionPlan says which.
struct RegionCode {
  Region scalar = nullptr;
  Region wide = nullptr;
};

struct CompiledKernel {
  KernelLayout layout;
  std::vector<RegionCode> regions;   ///< By suspension point.
  std::shared_ptr<void> code;        ///< Keeps the regions loaded.
  mutable bool ran_briefly = false;  ///< The last time; the scheduler then starts it on one thread.
};

}  // namespace kernscope::core::emulator
