#pragma once

#include <cstdint>

#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

struct Constant {
  enum class Kind : std::uint8_t { Signed, Unsigned, Single, Double };
  Kind kind = Kind::Signed;
  std::uint64_t bits = 0;

  [[nodiscard]] bool is_integer() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  [[nodiscard]] double to_double() const;
};

/// Whether the next token names something; WARP_SZ is a constant.
bool sees_name(const Reader& reader);

/// Reads and evaluates a constant expression.
Constant read_constant(Reader& reader);
std::uint64_t read_integer(Reader& reader);
/// The `+8`, `-8` or `+-8` after a name; 0 if there is none.
std::uint64_t read_offset(Reader& reader);

}  // namespace kernscope::core::ptx
