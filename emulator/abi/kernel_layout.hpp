#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/abi/race_traits.hpp"
#include "emulator/abi/suspension.hpp"
#include "emulator/abi/touch_layer.hpp"
#include "emulator/abi/variation.hpp"
#include "model/backend/operation_counts.hpp"
#include "model/findings/finding.hpp"
#include "model/support/error.hpp"
#include "model/types/array.hpp"
#include "model/types/geometry.hpp"
#include "model/types/image.hpp"
#include "model/types/signature.hpp"

// What the compiler tells the runtime about a kernel. Generated code refers to all of it by index.
namespace kernscope::core::emulator {

enum class Space : std::uint8_t { Global, Constant, Local, Private };

constexpr unsigned space_bit(Space space) { return 1U << static_cast<unsigned>(space); }
inline constexpr unsigned kAllSpaces = 2 * space_bit(Space::Private) - 1;

/// The NaN that an NVIDIA GPU's single-precision arithmetic makes.
inline constexpr std::uint32_t kCanonicalNan = 0x7fffffff;

/// An array or variable as the source names it.
struct Declaration {
  std::string name;
  std::string element_name = "byte";
  std::uint64_t element_size = 1;
  Shape shape;             ///< Empty for a scalar, and for what a pointer parameter points to.
  SourceLocation where;    ///< Left out for parameters and temporaries.
  bool is_scalar = false;  ///< A variable that is not an array.
};

/// The name of a variable that the compiler made.
inline constexpr std::string_view kTemporaryName = "(temporary)";

/// The scratch space of cooperative groups. They count on neither its first contents nor a single writer.
inline constexpr std::string_view kReservedSharedName = "(reserved shared memory)";

/// A struct's member array, which has bounds of its own.
struct Member {
  Declaration declaration;
  std::optional<std::uint64_t> size;  ///< An open-ended array has no end of its own.
};

/// A flexible array, or what stands for one in older code: a last member with at most one element.
constexpr bool is_open_ended(std::uint64_t length, bool is_last) {
  return length == 0 || (is_last && length == 1);
}

/// A program-scope variable or string literal.
struct ProgramVariable {
  struct Relocation {
    std::uint64_t at = 0;
    std::size_t variable = 0;
    std::int64_t offset = 0;
    // PTX writes an unaligned pointer byte by byte.
    unsigned first_byte = 0;
    unsigned size = 8;
  };
  Declaration declaration;
  bool constant = false;
  bool is_compiled_in = false;  ///< Its values are part of the code, so the host cannot set it.
  std::string symbol;           ///< Its name in PTX.
  std::uint64_t size = 0;
  Bytes initial;  ///< Empty if all zero.
  std::vector<Relocation> pointers;
};

/// What some code may do to some memory.
struct Usage {
  bool read = false;
  bool plain_read = false;
  bool written = false;
  bool plain_write = false;    ///< One that could race with itself.
  bool copied_into = false;    ///< Only a copy can bring never-written bytes into global memory.
  bool scoped_atomic = false;  ///< One that does not reach all work-items that share the memory.
  bool late_read = false;      ///< A plain read that may last beyond a barrier that does not fence it.
  bool polled = false;         ///< A loop reads it by name until it changes.
  unsigned finest_shift = 4;   ///< Accesses start and end on multiples of 2 to this power.
  unsigned granule_shift = 4;  ///< The same, but no less than a word for pointers that could point anywhere.
  std::uint64_t widest_store = 0;
  std::uint64_t layers = 0;  ///< A bit for each TouchLayer in which it is marked.

  [[nodiscard]] bool may_race() const { return plain_write || (written && (plain_read || scoped_atomic)); }

  void add(const Usage& other) {
    read |= other.read;
    plain_read |= other.plain_read;
    written |= other.written;
    plain_write |= other.plain_write;
    copied_into |= other.copied_into;
    scoped_atomic |= other.scoped_atomic;
    late_read |= other.late_read;
    polled |= other.polled;
    layers |= other.layers;
    finest_shift = std::min(finest_shift, other.finest_shift);
    granule_shift = std::min(granule_shift, other.granule_shift);
    widest_store = std::max(widest_store, other.widest_store);
  }
};

/// What the race pre-filter keeps for a buffer that the kernel writes.
enum class Tracking : std::uint8_t {
  Cells,
  Tally,   ///< A byte for each granule, to see that only one access comes there.
  Backup,  ///< Only its old contents, since nothing can race on it.
};

/// A buffer that a kernel only updates, with one kind of atomic whose results it does not use.
struct Counter {
  Reduction reduction = Reduction::Add;
  bool is_long = false;

  bool operator==(const Counter&) const = default;
};

/// Something that a pointer can point into. Object 0 is nothing: null and wild pointers refer to it.
struct ObjectInfo {
  Declaration declaration;
  Space space = Space::Global;
  std::optional<std::size_t> parameter;  ///< The launch then decides its size and place.
  std::optional<std::size_t> variable;   ///< Among the program's variables.
  std::uint64_t size = 0;
  /// In the group's local memory or the work-item's frame. A private object without one is on the stack.
  std::optional<std::uint64_t> arena_offset;
  std::uint64_t defined_offset = 0;  ///< Of its definedness bits, in the same arena.
  Usage usage;                       ///< Through this object or any other name for its memory.
  Tracking tracking = Tracking::Cells;
  std::optional<Counter> counter;
  bool is_image = false;
  bool is_dynamic_shared = false;                ///< The launch gives its size.
  bool is_named_by_buffer = false;               ///< A parameter whose own name and type say nothing.
  std::optional<std::uint64_t> argument_offset;  ///< For a struct that is passed by value.
};

/// An argument of a print call. Each component is passed as 64 bits.
struct PrintOperand {
  bool is_float = false;
  unsigned bits = 0;
  unsigned components = 1;
};

/// One instruction that can be reported.
struct Site {
  SourceLocation where;
  std::vector<Note> calls;  ///< The calls that lead there, innermost first.
  std::uint32_t place = 0;  ///< Shared by all sites with the same `where`.
  AccessKind access = AccessKind::Read;
  std::uint64_t alignment = 1;
  std::vector<PrintOperand> print_operands;
  std::string operation;  ///< For a floating-point check or an atomic: an operator or a function's name.
  RaceTraits traits;
};

/// How races are looked for; runtime/races/race_prefilter.hpp explains the two steps.
enum class RaceMode : std::uint8_t { Off, Prefilter, Exact };

/// Whether a kernel is compiled for the debugger. Variables that can be set hide where pointers come from, so
/// that build is made only when needed.
enum class Stepping : std::uint8_t { Off, On, Editable };

struct SteppingLayout;

/// What a launch knows about a pointer argument.
struct ArgumentFacts {
  std::size_t memory = 0;  ///< Equal for arguments that share a buffer. A program variable's is its index.
  bool defined = true;     ///< Every byte has been written.

  auto operator<=>(const ArgumentFacts&) const = default;
};

inline constexpr std::uint64_t kMostFlatItems = 1 << 26;

/// What a kernel is compiled for, beyond its source and its local size.
struct Specialisation {
  bool buffer_offsets = false;  ///< Whether any pointer argument starts inside its buffer.
  RaceMode races = RaceMode::Off;
  bool may_tally = false;
  bool is_flat = false;  ///< The launch has at most kMostFlatItems work-items, and all lie along x.
  bool is_strict = false;
  std::set<SourceLocation> ignored_races;  ///< Places whose accesses are not watched.
  Marking marking = Marking::Off;
  bool uninit = false;
  bool nan = false;
  std::vector<ArgumentFacts> arguments;
  std::vector<bool> is_pointer;  ///< By argument. In PTX a pointer parameter is just an integer.

  std::optional<Variation> variation;
  Stepping stepping = Stepping::Off;

  // By parameter.
  std::map<std::size_t, ImageFormat> images;
  std::map<std::size_t, Sampler> samplers;
  bool counts_operations = false;
  unsigned lanes = 1;         ///< The most that run side by side, unless whole warps do.
  unsigned host_lanes = 1;    ///< How many 32-bit words a vector register holds.
  bool forces_lanes = false;  ///< From the start, and even where they do not pay.

  [[nodiscard]] std::uint8_t never_written_byte() const {
    return variation && variation->spoiling == Spoiling::NeverWritten ? variation->junk : 0;
  }
  auto operator<=>(const Specialisation&) const = default;
};

/// A read of a scalar variable that may not have been written.
struct ScalarRead {
  Declaration variable;
  std::uint32_t site = 0;
};

/// Says where a never-written value came from. 0 goes with defined values, the next number is unknown, then
/// come the kernel's scalar reads. Reads of memory count down from the top, so that `max` prefers the
/// earliest.
using OriginHandle = std::uint32_t;
inline constexpr OriginHandle kUnknownOrigin = 1;
inline constexpr OriginHandle kFirstScalarOrigin = 2;

/// What a never-written value must not do.
enum class BadUse : std::uint8_t { Branch, Address, Store, Update, Event, Mask, Print };

/// What many passes add to, and generated code refers to by index or offset.
struct KernelTables {
  Api api = Api::OpenCL;
  std::vector<ObjectInfo> objects;
  std::vector<Member> members;
  std::vector<Site> sites;
  std::vector<ScalarRead> scalar_reads;
  std::vector<std::uint64_t> argument_offsets;
  std::uint64_t argument_bytes = 0;
  std::uint64_t local_bytes = 0;  ///< Of the kernel's own variables.
  std::uint64_t frame_bytes = 0;  ///< Private memory that is not on the stack, for one work-item.
  std::uint32_t warp_rows = 0;
  bool uses_heap = false;  ///< Objects come and go while it runs.
};

inline bool has_images(const KernelTables& kernel) {
  return std::ranges::any_of(kernel.objects, &ObjectInfo::is_image);
}

struct RaceChecks {
  RaceMode mode = RaceMode::Off;  ///< Off, whatever was asked for, if nothing in the kernel can race.
  Usage local;                    ///< Of all local memory together.
  bool synchronises = false;      ///< Accesses may be ordered by more than barriers of the whole group.
  bool releases = false;
  bool waits_for_reads = false;  ///< A load polls, and so can learn that other groups' reads are over.
  bool has_warp_epochs = false;  ///< Its local cells follow barriers of a whole warp.
  bool has_scoped_atomics = false;
  bool has_local_atomics = false;  ///< Or flags.
  bool polls = false;              ///< Work-items may wait for other groups.
  /// The barriers after which work-items may wait for other groups, so that those could make one for the
  /// grid.
  std::set<SourceLocation> barriers_before_polls;
  bool takes_locks = false;                 ///< What is ordered may then depend on who comes first.
  Extent narrowest_scope = Extent::Device;  ///< That a release may have.
};

struct TouchTables {
  std::vector<std::vector<TouchSite>> sites;  ///< By layer, and then by their numbers less one.
  bool has_fences = false;                    ///< So its atomics may order its other accesses.
  bool waits_for_launch = false;              ///< So only some of its accesses are Early.
};

/// The result of each pass that has one. Only passes/pipeline.cpp writes these.
struct PassResults {
  std::vector<Suspension> suspensions;  ///< By point.
  unsigned most_lanes = 1;
  std::string why_scalar;         ///< If no region can have lanes.
  std::uint64_t saved_bytes = 0;  ///< Values that live across suspension points, for one work-item.
  Usage wild_usage;               ///< Through pointers that could point anywhere.
  RaceChecks races;
  TouchTables touches;
  bool uninit = false;
  bool warp_words_track_definedness = false;
  bool depends_on_order = false;  ///< Even without a race, on the order in which work-items run.
  /// If operations are counted: those of one run of each basic block.
  std::vector<std::vector<OperationCount>> block_operations;
  std::vector<std::string> image_misuses;  ///< The messages.
  // Only with a variation.
  std::vector<UnspecifiedOp> unspecified_ops;
  std::uint8_t never_written_byte = 0;
};

struct KernelLayout : KernelTables, PassResults {
  std::shared_ptr<SteppingLayout> stepping;
  // These follow from the local size.
  unsigned lanes = 1;              ///< Of the regions that get any.
  std::uint64_t frame_stride = 0;  ///< 0 if work-items never overlap in time, and so can share one frame.
};

/// The kernel exceeds one of the emulator's limits; a launch reports this as a finding.
class LimitExceeded : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace kernscope::core::emulator
