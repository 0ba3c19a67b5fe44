#pragma once

#include <array>
#include <map>
#include <optional>

#include "model/languages/il/statement.hpp"

namespace kernscope::core::il {

struct Declared {
  SourceLocation where;
  std::uint64_t count = 0;   ///< Vectors of an array, or bytes of LDS.
  std::uint64_t stride = 0;  ///< In bytes, if it is structured.
  bool is_row = false;       ///< A resource with one axis.
  bool is_normalised = false;
  std::array<std::uint32_t, 4> words{};  ///< A literal's.
};

/// What a kernel declares, wherever in its text.
struct Declarations {
  /// Fails at `user` if there is none.
  [[nodiscard]] const Declared& need(const std::string& name, const Statement& user) const;
  /// The most threads that a group can have.
  [[nodiscard]] std::uint64_t threads() const { return group ? volume(*group) : max_threads; }

  bool is_compute = false;
  /// By the generated code's names: l0, cb0, x0, o0, i0, uav0, lds0, and "lds" for the threads' own slices.
  std::map<std::string, Declared> named;
  bool has_whole_positions = false;
  std::optional<Size3> group;
  std::uint64_t max_threads = 64;
};

/// Checks the header too.
Declarations read_declarations(const std::vector<Statement>& statements, const std::string& file);

}  // namespace kernscope::core::il
