#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/support/error.hpp"
#include "model/types/geometry.hpp"

namespace kernscope::core {

enum class FindingKind : std::uint8_t {
  OutOfBounds,
  InvalidPointer,
  Misaligned,
  AccessViolation,
  DivisionByZero,
  Trap,
  BarrierDivergence,
  CollectiveMisuse,
  Hang,
  DataRace,
  Uninitialized,
  NonFinite,
  Limit,
  Mismatch,
  ArgumentType,
  ApiMisuse,
  Leak,
};

struct KindText {
  std::string_view name;
  std::string_view meaning;
  std::string_view remedy;
};

std::span<const KindText> kind_texts();
/// The name in reports, such as "out-of-bounds".
std::string_view name_of(FindingKind kind);
std::optional<FindingKind> find_kind(std::string_view name);
std::vector<std::string> kind_names();

enum class Severity : std::uint8_t { Warning, Error };
std::string_view name_of(Severity severity);

/// Another place that explains a finding. It may have no location.
struct Note {
  SourceLocation where;
  std::string message;
};

/// Tells apart the faults of one kind, for code that treats them differently. Reports show only the kind.
enum class SubKind : std::uint8_t {
  None,
  NullPointer,
  WildPointer,
  FreedPointer,
  OutOfScope,
  BadFree,
  OutsideMember,
  FailedAssertion
};

enum class AccessKind : std::uint8_t { Read, Write, AtomicRead, AtomicWrite, AtomicUpdate };

constexpr bool reads(AccessKind kind) { return kind != AccessKind::Write && kind != AccessKind::AtomicWrite; }
constexpr bool writes(AccessKind kind) { return kind != AccessKind::Read && kind != AccessKind::AtomicRead; }
constexpr bool is_atomic(AccessKind kind) { return kind >= AccessKind::AtomicRead; }

/// The access that a finding is about. For a never-written value, it is the read that brought it.
struct MemoryAccess {
  AccessKind kind = AccessKind::Read;
  std::string object;  ///< As the kernel names it; empty if the pointer leads to none.
  std::string buffer;  ///< As the host names it, if it is a buffer.
  std::int64_t offset = 0;
  std::uint64_t size = 0;
};

/// Stands for all repeats of one kind of fault at one place, and describes the first. The message is for
/// people: code reads the other fields.
struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  Severity severity = Severity::Error;
  std::string message;
  SourceLocation where;
  std::string kernel;
  std::uint64_t count = 1;       ///< How often it happened.
  std::uint64_t work_items = 0;  ///< How many work-items it happened to, in the launch with the most.
  std::optional<Size3> work_item;
  std::optional<Size3> group;
  std::vector<Note> related;
  SourceLocation partner;       ///< For a race, the other access.
  std::optional<Size3> thread;  ///< For a CUDA kernel, threadIdx; `group` is then blockIdx.
  SubKind sub_kind = SubKind::None;
  std::optional<MemoryAccess> access;
};

/// The work-item and the line that wrote something.
struct Writer {
  SourceLocation where;
  std::string kernel;
  Size3 work_item{};
  Size3 group{};
  std::optional<Size3> thread;  ///< As in a Finding.
  std::size_t launch = 0;
};

/// Appends `finding`, or counts it with an earlier one of its kind at its place.
void add_finding(std::vector<Finding>& findings, Finding finding);

}  // namespace kernscope::core
