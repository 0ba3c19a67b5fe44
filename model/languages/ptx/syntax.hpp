#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/languages/ptx/types.hpp"
#include "model/support/error.hpp"
#include "model/types/array.hpp"
#include "model/types/geometry.hpp"

// A PTX module as it is written. Names are not resolved, and instructions not understood.
namespace kernscope::core::ptx {

struct Position {
  unsigned line = 0;
  unsigned column = 0;
};

struct Place {
  std::size_t offset = 0;
  Position at{1, 1};
};

struct Operand {
  enum class Kind : std::uint8_t {
    Name,     ///< `%r1`, `%tid.x`, a label or a function; `table+8` has the offset in `bits`
    Integer,  ///< Constant expressions, WARP_SZ included, are already evaluated.
    Single,   ///< `0f3F800000`
    Double,   ///< `0d...` and decimal constants
    Address,  ///< `[name+bits]`; `[bits]` has no name; a texture's further parts are `elements`
    Element,  ///< `name[elements[0]]`, whose index is an Integer, or a Name with an offset
    Vector,   ///< `{a, b}`
    List,     ///< `(a, b)`, in a call
    Pair,     ///< `a|b`
    Sink,     ///< `_`
  };
  Kind kind = Kind::Sink;
  Position at;
  std::string name;
  std::uint64_t bits = 0;
  bool negated = false;  ///< `!p`, or `-r` in a video instruction
  std::vector<Operand> elements;
};

struct Instruction {
  Position at;
  std::optional<Operand> guard;
  std::string opcode;                  ///< Up to the first dot.
  std::vector<std::string> modifiers;  ///< Without their dots: "shared::cta", "v4", "f32".
  std::vector<Operand> operands;
};

/// Bytes that hold the address of a variable, function, label or section.
struct Relocation {
  std::uint64_t at = 0;
  unsigned size = 8;
  std::string symbol;
  std::int64_t addend = 0;
  bool generic = false;          ///< `generic(symbol)`
  std::optional<unsigned> byte;  ///< `0xFF00(symbol)` stores only byte 1 of the address.
};

/// A register, parameter or variable. `.reg .b32 a, b;` is two of them.
struct Variable {
  Position at;
  std::string name;
  StateSpace space = StateSpace::Register;
  Type type = Type::B8;
  unsigned components = 1;
  std::uint64_t alignment = 1;         ///< The natural one if none is given.
  std::optional<std::uint64_t> range;  ///< `%r<9>` declares %r0 to %r8.
  Shape shape;                         ///< `[]` takes its initialiser's length, or 0 without one.
  std::uint64_t size = 0;              ///< In bytes; at most kMaxBufferBytes.
  bool external = false;
  bool managed = false;
  std::optional<StateSpace> points_to;  ///< A kernel parameter's `.ptr`
  Bytes initial;                        ///< At most `size`; the rest is zero.
  std::vector<Relocation> pointers;
};

struct Label {
  Position at;
  std::string name;
};

/// `name: .branchtargets ...;` or `.calltargets`. A `.callprototype` has no targets.
struct TargetList {
  Position at;
  std::string name;
  std::vector<std::string> targets;
};

struct SourcePoint {
  unsigned file = 0;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const SourcePoint&) const = default;
};

/// `.loc`
struct LineMark {
  SourcePoint point;
  std::optional<SourcePoint> inlined_at;
  std::string function;  ///< The inlined function's mangled name, read from .debug_str; may be empty.
};

// Braces inside a function's body, which are balanced.
struct OpenScope {};
struct CloseScope {};

using Statement = std::variant<Instruction, Variable, Label, TargetList, LineMark, OpenScope, CloseScope>;

/// A function that is declared and later defined appears once, as its definition.
struct Function {
  Position at;
  std::string name;
  bool is_kernel = false;
  bool is_defined = false;
  std::string alias_of;  ///< `.alias`
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<Size3> required_threads;  ///< `.reqntid`
  std::optional<Size3> max_threads;       ///< `.maxntid`
  std::optional<Position> cluster;        ///< A directive that demands a cluster launch.
  std::vector<Statement> body;
  /// Where its body starts in the text, if `body` is only an outline of it. That has the variables that
  /// outlast a call, the first line mark, a `call` of all that it calls, and a `mov` of all else that it
  /// names.
  std::optional<Place> outlined;
};

/// `.section`, or `@@DWARF` lines, assembled. Differences of its own labels are already numbers.
struct Section {
  Bytes bytes;
  std::vector<Relocation> pointers;
  std::map<std::string, std::uint64_t> labels;
};

struct Module {
  std::string file;
  unsigned version = 0;  ///< 14 for ISA 1.4.
  unsigned target = 0;   ///< 90 for sm_90 and sm_90a.
  bool debug = false;
  bool map_f64_to_f32 = false;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::map<unsigned, std::string> files;
  std::map<std::string, Section> sections;  ///< By name, with its dot.

  [[nodiscard]] SourceLocation where(Position at) const { return {file, at.line, at.column}; }
};

enum class Bodies : std::uint8_t {
  Whole,
  Outlined,
  OutlinedUnlessDebug,  ///< DWARF refers to what is in them.
};

/// Throws InputError with the place in `file`.
Module parse(std::string_view text, const std::string& file, Bodies bodies = Bodies::Whole);

/// Reads the bodies of all outlined functions that a launch of `kernel` could call, and of those that read
/// the environment registers. `text` is the module's.
Module with_bodies(Module module, std::string_view text, const std::string& kernel);

}  // namespace kernscope::core::ptx
