#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "model/backend/compile_clock.hpp"
#include "model/backend/lanes.hpp"
#include "model/backend/operation_counts.hpp"
#include "model/findings/checks.hpp"
#include "model/findings/finding.hpp"
#include "model/limits/limits.hpp"
#include "model/support/immovable.hpp"
#include "model/types/array.hpp"
#include "model/types/geometry.hpp"
#include "model/types/image.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core {

class Suppressions;

// Handles mean something only to the back end that made them.
enum class ProgramHandle : std::uint64_t {};
enum class BufferHandle : std::uint64_t {};

struct DeviceInfo {
  std::string name;  ///< What opens it, such as "opencl:0".
  std::string description;
  DeviceLimits limits;
  std::string driver;
  bool is_emulator = false;
};

struct TranslatedFrom;

struct ProgramSource {
  std::filesystem::path path;  ///< Names the source in messages, and anchors its #includes.
  std::string text;
  std::string options;
  std::filesystem::path folder;      ///< Relative -I options start here.
  std::vector<std::string> kernels;  ///< Those that will be launched: C++ templates are compiled on request.
  /// On another machine, the folder whose copies of the included files stand for those under "/".
  std::filesystem::path root;
  std::shared_ptr<const TranslatedFrom> translated_from;  ///< If `text` is a translation.
  /// Texts by absolute path, which the emulator finds in place of the files there.
  std::map<std::string, std::string> files;
  std::vector<ProgramSource> linked;  ///< OpenCL C that is compiled apart, and then linked with this.
};

struct BuiltProgram {
  ProgramHandle handle{};
  std::vector<KernelSignature> kernels;
  std::string log;   ///< The compiler's warnings.
  std::string note;  ///< What the checks cannot see in it, if anything.
  /// False if the emulator has built it to be checked, and a GPU would run other code.
  bool is_device_code = true;
};

/// What kernels may do with a buffer.
enum class BufferAccess : std::uint8_t { ReadWrite, ReadOnly, WriteOnly };

struct BufferDescription {
  std::string name;
  ArrayType type;
  BufferAccess access = BufferAccess::ReadWrite;
};

/// A pointer into a buffer; null if there is no buffer.
struct BufferArgument {
  std::optional<BufferHandle> buffer;
  std::uint64_t offset = 0;
  std::optional<ImageView> image;
};

struct LocalArgument {
  std::uint64_t bytes = 0;
};

/// A scalar, vector, struct or sampler. The back end writes each pointer into the bytes.
struct ValueArgument {
  struct Pointer {
    std::uint64_t at = 0;
    BufferArgument target;
  };
  Bytes bytes;
  std::vector<Pointer> pointers;
};

using Argument = std::variant<BufferArgument, LocalArgument, ValueArgument>;

struct Launch {
  ProgramHandle program{};
  std::string kernel;
  Geometry geometry;
  std::vector<Argument> arguments;
  std::uint64_t shared_bytes = 0;  ///< CUDA's dynamic shared memory.
  /// Optional, and the same for all launches of a program. The emulator stops looking for races that they
  /// silence.
  Suppressions* suppressions = nullptr;
  /// Optional. During a long launch the emulator calls it, on the caller's thread, with each finding so far.
  /// The outcome has them again, with their final work-items and counts.
  std::function<void(const Finding&)> on_early_finding;
};

struct BufferCopy {
  BufferHandle to{};
  std::uint64_t to_offset = 0;
  BufferHandle from{};
  std::uint64_t from_offset = 0;
  std::uint64_t size = 0;
};

/// The result of a launch.
struct Outcome {
  double compile_seconds = 0;
  double run_seconds = 0;
  std::optional<Size3> local_size;
  std::string output;
  std::vector<Finding> findings;
  bool completed = true;  ///< False after a hang or a broken limit: later launches would be meaningless.
  std::vector<OperationCount> counts;
  std::vector<RegionLanes> regions;
};

enum class CancelReason : std::uint8_t { None, TimeLimit, Interrupt };

/// Lets another thread, or a signal handler, watch and stop a back end's work.
struct RunControl {
  std::atomic<CancelReason> cancel = CancelReason::None;
  // Kernels poll `cancel`, so the counters keep off its cache line.
  alignas(64) std::atomic<std::uint64_t> groups_done = 0;
  std::atomic<std::uint64_t> groups_total = 0;
  CompileClock compiling;
};

/// How to start a device's worker.
struct WorkerRoute {
  std::vector<std::string> via;  ///< A command such as {"ssh", "gpu-box"}; empty for this machine.
  std::string program;           ///< Empty: the same path as here.
};

struct BackendOptions {
  Checks checks;
  unsigned threads = 0;                ///< 0: one for each available core.
  std::optional<std::uint64_t> seed;   ///< Shuffles the order of groups and work-items.
  RunControl* control = nullptr;       ///< Optional; outlives the back end.
  std::optional<DeviceLimits> limits;  ///< For the emulator, in place of its own.
  WorkerRoute route;
  bool counts_operations = false;  ///< Only the emulator does.
  /// Work-items that the emulator runs side by side. 0: it chooses. Nothing: as $KERNSCOPE_LANES says.
  std::optional<unsigned> lanes;
  bool shows_lanes = false;
  /// The emulator runs CUDA C++ as it is optimised for a GPU: that shows fewer faults, but has the GPU's
  /// arithmetic.
  bool wants_device_code = false;
};

/// A place where kernels run. Calls throw InputError for the caller's mistakes and BackendError for its own.
///
/// Each call has done its work when it returns, and one thread calls at a time. Queues and events belong to
/// those who offer them to programs: library/src/executor.hpp and exec/.
class Backend : Immovable {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual DeviceInfo device() const = 0;

  virtual BuiltProgram build(const ProgramSource& source) = 0;
  virtual void release(ProgramHandle program) = 0;

  /// A new buffer is never-written, and reads as zeros.
  virtual BufferHandle create_buffer(const BufferDescription& description) = 0;
  /// A program-scope variable as a buffer, which lives as long as its program. The sizes must agree.
  virtual BufferHandle find_variable(ProgramHandle program, const BufferDescription& description) = 0;
  virtual void release(BufferHandle buffer) = 0;

  virtual void write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) = 0;
  virtual void read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) = 0;
  /// Between ranges that do not overlap. What was never written stays so.
  virtual void copy(const BufferCopy& copy) = 0;
  /// A launch that breaks a limit does not start; its outcome says why.
  virtual Outcome launch(const Launch& launch) = 0;

  /// A set bit for each bit that holds a written value. Empty if all do, or if that is not followed, as on a
  /// device. It is valid until the next call.
  virtual std::span<const std::byte> written_bits(BufferHandle /*buffer*/) { return {}; }
  /// What findings call the buffer from now on.
  virtual void rename(BufferHandle /*buffer*/, const std::string& /*name*/) {}
};

}  // namespace kernscope::core
