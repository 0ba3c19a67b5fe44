#pragma once

// A suspension point is a place where a work-item hands control back to the runtime. Generated code knows it
// by its index, its `point`.

#include <algorithm>
#include <cstdint>
#include <span>
#include <variant>

#include "emulator/abi/warp_ops.hpp"

namespace kernscope::core::emulator {

/// A call that all work-items of a group, or of a sub-group, make together.
enum class GroupOp : std::uint8_t { Copy, Wait, Reduce, InclusiveScan, ExclusiveScan, Broadcast };
enum class Combiner : std::uint8_t { Add, Min, Max };

enum class TrapCause : std::uint8_t {
  Instruction,
  Reported,  ///< A failed assertion, which has made its own finding.
  BadCall,
  DeepRecursion,
};

/// How a work-item comes to a Statement.
enum class Arrival : std::uint8_t {
  WithinLine,
  NewLine,
  Return,  ///< From a call, back to the rest of its line.
};

/// Why a work-item is suspended. A new kind of synchronisation is a new struct here.
namespace at {

struct Start {};
struct Return {};
/// A loop that may be waiting for another work-item, and so lets the others run.
struct Spin {};
struct Cancelled {};

struct Trap {
  TrapCause cause;
};

/// Only when stepping.
struct Statement {
  Arrival arrival;
};

/// Of the whole group. Its flags and scope are in the GroupState.
struct Barrier {
  bool is_aligned;  ///< All work-items must be at this very one.
  /// Work-items might disagree on its flags or on their loops' iterations, so each gives both as words.
  bool has_words;
  std::uint32_t skipped_bit;  ///< In kSkippedRow; 0 if no thread can skip it and go on.
};

/// One of a CUDA block's sixteen. Its number and thread count are in the warp's words.
struct NamedBarrier {
  bool is_aligned;
  bool waits;
  bool counts_votes;
};

struct GroupCollective {
  GroupOp op;
};

struct WarpCollective {
  enum class Mode : std::uint32_t {};  ///< The runtime needs only that all lanes agree on it.
  enum class Rank : std::uint32_t {};  ///< Of the ActiveMasks that lanes wait at, the lowest goes first.
  enum class MatrixForm : std::uint32_t {};  ///< See matrix_forms.hpp.

  WarpOp op;
  std::variant<Mode, Rank, Reduction, MatrixForm> form;
  std::uint32_t outputs;  ///< How many words it gives each lane.

  bool operator==(const WarpCollective&) const = default;
};

}  // namespace at

struct Suspension {
  using Reason = std::variant<at::Start, at::Return, at::Spin, at::Cancelled, at::Trap, at::Statement,
                              at::Barrier, at::NamedBarrier, at::GroupCollective, at::WarpCollective>;

  template <class... Reasons>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Reasons>(reason) || ...);
  }
  /// Null if it has another reason.
  template <class Wanted>
  [[nodiscard]] const Wanted* as() const {
    return std::get_if<Wanted>(&reason);
  }

  [[nodiscard]] bool is_barrier() const { return is<at::Barrier, at::NamedBarrier>(); }
  [[nodiscard]] bool resumes() const { return !is<at::Return, at::Trap, at::Cancelled>(); }

  Reason reason;
  std::uint32_t site = 0;
  bool is_for_sub_group = false;
};

template <class Reason>
bool has_any(std::span<const Suspension> suspensions) {
  return std::ranges::any_of(suspensions, &Suspension::is<Reason>);
}

// Every kernel has these two points; the others follow in source order.
inline constexpr std::uint32_t kStartPoint = 0;
inline constexpr std::uint32_t kReturnPoint = 1;

}  // namespace kernscope::core::emulator
