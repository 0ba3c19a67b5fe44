#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/abi/debug_type.hpp"
#include "emulator/abi/suspension.hpp"
#include "model/support/error.hpp"

// What the debugger knows of a program's source.
//
// Variables stay in SSA form, so the checks see the same code as in any other run. Beside that, each has a
// home slot in the work-item's frame, to which every assignment is copied with its definedness. A debug
// location's discriminator is the index of its scope.
namespace kernscope::core::emulator {

struct SourceVariable {
  std::string name;
  const DebugType* type = nullptr;
  SourceLocation where;
  bool is_argument = false;
  bool is_register = false;
  bool is_in_memory = false;  ///< Its home slot then holds its address.
  bool is_lost = false;       ///< The compiler does not say where it is.
  std::optional<std::size_t> program_variable;

  [[nodiscard]] std::uint64_t home_size() const { return is_in_memory ? sizeof(std::uint64_t) : type->size; }
};

struct SourceScope {
  std::uint32_t outer = 0;
  std::vector<std::uint32_t> variables;
};

inline constexpr std::uint32_t kFileScope = 0;

/// A line that has code.
struct CodeLine {
  std::set<std::string> functions;
  std::vector<std::uint32_t> scopes;
};

struct SourceMap {
  std::uint32_t add_scope(std::uint32_t outer) {
    scopes.push_back({outer});
    return scopes.size() - 1;
  }
  std::uint32_t add_variable(std::uint32_t scope, SourceVariable variable) {
    scopes[scope].variables.push_back(variables.size());
    variables.push_back(std::move(variable));
    return variables.size() - 1;
  }

  TypeTable types;
  std::vector<SourceVariable> variables;
  std::vector<SourceScope> scopes{1};
  std::map<SourceLocation, CodeLine> lines;  ///< With no columns.
};

struct SourceFrame {
  SourceLocation where;
  std::string function;
  std::uint32_t scope = kFileScope;
};

/// The calls that are open at some place, innermost first.
using SourceFrames = std::vector<SourceFrame>;

/// What the passes add to a KernelLayout when stepping.
struct SteppingLayout {
  struct RecursiveCall {
    SourceFrames frames;
    std::size_t outer_frames = 0;  ///< Those that all levels of the recursion share.
  };

  /// A home slot is the value, a set bit for each of its written bits, and a byte that the user's edit sets.
  static constexpr std::uint64_t bits_of(std::uint64_t size) { return size; }
  static constexpr std::uint64_t edit_flag_of(std::uint64_t size) { return 2 * size; }

  std::vector<SourceFrames> frames;  ///< By suspension point.
  std::vector<RecursiveCall> recursive_calls;
  std::vector<std::optional<std::uint64_t>> homes;  ///< By variable: the offset in the frame.
  std::uint64_t home_bytes = 0;                     ///< They come first in the frame.
};

}  // namespace kernscope::core::emulator
