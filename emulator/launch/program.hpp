#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/compiler/ir/program_ir.hpp"
#include "emulator/compiler/jit/kernel_builds.hpp"
#include "emulator/runtime/memory/device_memory.hpp"
#include "emulator/runtime/races/race_shadow.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

/// What one kernel's launches have shown, so that the next need not find it out again.
struct RaceMemory {
  // A buffer is known again by the object that names it or, if only wild pointers reach it, by its address.
  std::set<std::size_t> objects;  ///< Those that need slots.
  std::map<DeviceAddress, Watch> buffers;
  Watch local = Watch::Cells;
  bool has_slots = false;  ///< Some buffer has.
  bool may_tally = true;
  std::optional<std::set<SourceLocation>> silenced;  ///< The places whose races nobody wants to hear of.
  bool has_listed_silenced = false;
};

/// A built program: its IR, its variables' memory, and the code compiled from it so far.
class Program {
 public:
  Program(const ProgramSource& source, Purpose purpose, DeviceMemory& memory);

  [[nodiscard]] const ProgramIR& ir() const { return *ir_; }
  [[nodiscard]] const std::vector<std::shared_ptr<Buffer>>& variables() const { return variables_; }

  /// Throws InputError unless the program has such a variable, of that size, that the host may set.
  [[nodiscard]] std::shared_ptr<Buffer> find_variable(const BufferDescription& description) const;

  CompiledKernel& compiled(const KernelSignature& kernel, const Specialisation& specialisation,
                           const Size3& local_size);
  RaceMemory& race_memory(const KernelSignature& kernel) { return race_memories_[kernel.name]; }

 private:
  std::unique_ptr<ProgramIR> ir_;
  std::vector<std::shared_ptr<Buffer>> variables_;
  std::map<std::pair<std::string, Specialisation>, KernelBuilds> compiled_;
  std::map<std::string, RaceMemory> race_memories_;
};

}  // namespace kernscope::core::emulator
