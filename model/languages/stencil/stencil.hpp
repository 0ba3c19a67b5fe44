#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core::stencil {

inline constexpr int kFormat = 1;

/// In the order of the array's axes; those that it lacks come last.
using Offset = std::array<std::int64_t, 3>;

struct Neighbourhood {
  std::string name;
  std::vector<Offset> offsets;
  std::vector<double> weights;  ///< One for each offset, or none.
};

double length_of(const Offset& offset);
/// Makes `depth` reach as far as the neighbourhood on each axis.
void widen(Offset& depth, const Neighbourhood& neighbourhood);

struct Table {
  std::string name;
  SourceLocation where;
  std::uint64_t length = 0;
  std::vector<double> values;  ///< With none, a launch passes them.
};

/// Every value has the stencil's type.
struct Expression {
  enum class Kind : std::uint8_t {
    Number,
    AtPoint,
    AtNeighbour,
    Lookup,
    Weight,
    Distance,
    Manhattan,
    Axis,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Abs,
    Min,
    Max,
    Sqrt,
    Exp,
    Int,
  };

  /// Whether it has a part of that kind, and with that index if one is given.
  [[nodiscard]] bool has(Kind wanted, std::optional<std::size_t> of = {}) const;

  Kind kind = Kind::Number;
  double number = 0;
  std::size_t index = 0;  ///< Of a grid, a table or an axis.
  std::vector<Expression> operands;
  bool is_whole = false;  ///< It cannot have a fraction, so it may index a table.
};

struct Term {
  SourceLocation where;
  Neighbourhood over;
  Expression expression;
};

enum class Boundary : std::uint8_t { Clamp, Zero, Copy, Wrap, Pad };

struct Stage {
  [[nodiscard]] bool has(Expression::Kind kind, std::size_t index) const;
  [[nodiscard]] bool reads(std::size_t grid) const;
  /// Whether it leaves the points out that have a neighbour outside.
  [[nodiscard]] bool skips_border() const { return boundary == Boundary::Zero || boundary == Boundary::Copy; }

  SourceLocation where;
  Boundary boundary = Boundary::Clamp;
  double pad_value = 0;
  Offset stride{1, 1, 1};
  Offset ghost{};               ///< The border's depth.
  std::size_t copied_grid = 0;  ///< What `copy` takes the border from.
  Expression init;
  SourceLocation init_where;
  std::vector<Term> terms;
};

struct Stencil {
  [[nodiscard]] std::size_t result_of(std::size_t stage) const { return inputs + stage; }
  /// The tables that a launch passes, by their index.
  [[nodiscard]] std::vector<std::size_t> passed_tables() const;

  std::string name;
  SourceLocation where;
  SourceLocation inputs_where;
  unsigned rank = 1;
  Scalar type = Scalar::F32;
  std::vector<std::string> grids;  ///< The inputs, and then each stage's result. The last is "out".
  std::size_t inputs = 0;
  std::vector<Table> tables;
  std::vector<Stage> stages;
  std::optional<Offset> local_size;
};

/// Throws InputError with the place of the first mistake.
Stencil read(const ProgramSource& source);

using Kind = Expression::Kind;

}  // namespace kernscope::core::stencil
