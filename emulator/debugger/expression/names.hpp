#pragma once

#include "emulator/debugger/expression/term.hpp"

namespace kernscope::core::emulator::debug {

/// By its index in the source map.
Term variable_term(const Engine& engine, std::uint32_t index);

/// What names mean at one place in the source: variables from the innermost scope outwards, members of
/// `this`, builtins, enumerators, and last the plan's buffers.
struct Names {
  const Engine& engine;
  const std::vector<NamedBuffer>& buffers;
  std::uint32_t scope = kFileScope;
  SourceLocation where;

  [[nodiscard]] Names at(const SourceFrame& frame) const {
    return {engine, buffers, frame.scope, frame.where};
  }

  /// The function's own that have been declared and are not hidden, outermost first.
  [[nodiscard]] std::vector<std::uint32_t> locals() const;

  std::optional<Term> find(TypeTable& types, std::string_view name) const;
  /// For `::name`: a buffer, or else a variable of the file's scope.
  std::optional<Term> find_global(TypeTable& types, std::string_view name) const;
  /// A buffer with the axes that the launch file gives it, if they are that many.
  std::optional<Term> find_with_axes(TypeTable& types, std::string_view name, std::size_t axes) const;
  /// Null if there is none.
  const DebugType* find_type(TypeTable& types, const std::string& name) const;
  /// Says that there is no such name.
  [[nodiscard]] std::string complaint(std::string_view name) const;
};

}  // namespace kernscope::core::emulator::debug
