#pragma once

#include <map>
#include <memory>
#include <vector>

#include "emulator/compiler/jit/compile_kernel.hpp"
#include "emulator/compiler/jit/effort.hpp"
#include "emulator/runtime/memory/device_memory.hpp"

namespace kernscope::core::emulator {

std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose);

/// A built program: its IR, its variables' memory, and the code compiled from it so far.
class Program {
 public:
  Program(const ProgramSource& source, Purpose purpose, DeviceMemory& memory);

  [[nodiscard]] const ProgramIR& ir() const { return *ir_; }
  [[nodiscard]] const std::vector<std::shared_ptr<Buffer>>& variables() const { return variables_; }

  /// Throws InputError unless the program has such a variable, of that size, that the host may set.
  [[nodiscard]] std::shared_ptr<Buffer> find_variable(const BufferDescription& description) const;

  const CompiledKernel& compiled(const KernelSignature& kernel, const Specialisation& specialisation);
  Workload& workload(const KernelSignature& kernel);

 private:
  std::unique_ptr<ProgramIR> ir_;
  std::vector<std::shared_ptr<Buffer>> variables_;
  std::map<std::pair<std::string, Specialisation>, CompiledKernel> compiled_;
  std::map<std::string, Workload> workloads_;
};

}  // namespace kernscope::core::emulator
