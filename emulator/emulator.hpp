#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emulator/abi/variation.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/memory/write_trace.hpp"
#include "model/backend/immediate_backend.hpp"

namespace kernscope::core::emulator {

namespace debug {
class Debugger;
struct DebugPlan;
}  // namespace debug

/// A run with only the checks that are always on.
struct Experiment {
  Variation variation;
  std::optional<std::uint64_t> seed;
  bool on_one_thread = false;  ///< A seed or a trace implies it.
};

/// What a launch's code may do to a buffer, whether or not it gets that far.
struct BufferUse {
  bool read = false;
  bool written = false;
};

/// A back end that can also say how its results came about.
class Emulator : public ImmediateBackend {
 public:
  /// A set bit for each bit that holds a written value. Empty if all do, or if that is not followed.
  /// It is valid until the next command.
  virtual std::span<const std::byte> written_bits(BufferHandle buffer) = 0;
  /// The most bytes that a kernel may have stored there at once, also before they were copied there.
  virtual std::uint64_t widest_store(BufferHandle buffer) = 0;
  /// What findings call the buffer from now on.
  virtual void rename(BufferHandle buffer, const std::string& name) = 0;

  /// The buffer's own memory. Whoever changes it calls `mark_written`.
  virtual std::span<std::byte> contents(BufferHandle buffer) = 0;
  virtual void mark_written(BufferHandle buffer, std::uint64_t offset, std::uint64_t size) = 0;
  /// Whether a kernel has stored an address there, which would mean nothing to another run.
  virtual bool holds_pointers(BufferHandle buffer) = 0;
  virtual BufferUse use_in_last_launch(BufferHandle buffer) = 0;
  [[nodiscard]] virtual bool last_launch_uses_heap() const = 0;
  /// Those that kernels or the host can change.
  virtual std::vector<BufferDescription> variables_of(ProgramHandle program) = 0;
  /// A new handle for each of a PTX program's variables, by its symbol.
  virtual std::map<std::string, BufferHandle> symbols_of(ProgramHandle program) = 0;
  virtual std::uint64_t address_of(BufferHandle buffer) = 0;
  /// The buffer is the caller's `memory` from now on, at that very address. Pointers that stray by up to
  /// `margin` are blamed on it.
  virtual void move_to_host(BufferHandle buffer, std::byte* memory, std::uint64_t margin) = 0;
  virtual std::vector<std::string> undefined_functions_of(ProgramHandle program) = 0;
  /// For the launches from now on. Never-written values cannot be followed in only some of them.
  virtual void check_races(bool wanted) = 0;
  /// How much kernels may get from malloc in all.
  virtual void set_heap_size(std::uint64_t bytes) = 0;

  /// Launches are experiments from now on, or with nothing, ordinary again.
  virtual void set_experiment(std::optional<Experiment> experiment) = 0;
  /// Those of the last experiment's kernel, in source order.
  [[nodiscard]] virtual const std::vector<UnspecifiedOp>& unspecified_ops() const = 0;
  /// What experiments that trace writes will fill in.
  virtual WriteTrace& trace(BufferHandle buffer) = 0;

  /// Keeps the contents of all buffers and variables, for `restore` to bring back any number of times.
  virtual void checkpoint() = 0;
  virtual void restore() = 0;

  /// Needs `open_for_debugging`. While the debugger lives, the back end serves only to read buffers.
  virtual std::unique_ptr<debug::Debugger> debug(debug::DebugPlan plan) = 0;
};

std::unique_ptr<Emulator> open(const BackendOptions& options);
/// Its programs keep their source's lines and variables. The options need a control.
std::unique_ptr<Emulator> open_for_debugging(const BackendOptions& options);

/// Compiles only as far as is needed to list the kernels.
std::vector<KernelSignature> read_signatures(const ProgramSource& source);

}  // namespace kernscope::core::emulator
