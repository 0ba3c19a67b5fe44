#pragma once

#include <cstdint>

#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// Adds up what a kernel's launches ask for, to spend about as long on compiling as that deserves. It counts
/// instructions and not time, so that a run repeats exactly.
class Workload {
 public:
  Workload(const ProgramIR& program, const KernelSignature& kernel);

  /// Counts a launch, and returns the effort for it.
  Effort add_launch(std::uint64_t work_items);

 private:
  double instructions_ = 0;
  double total_ = 0;
  bool loops_ = false;
};

}  // namespace kernscope::core::emulator
