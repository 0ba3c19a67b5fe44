#pragma once

// Where an access's offset depends on nothing but local ids and sizes, as in tile[y][x ^ 1], it can be worked
// out for every work-item, and so can a test such as `id < 32` that guards it. Formulas hold such arithmetic
// apart from the IR, so that a proof can be tried again for another local size.

#include <cstdint>
#include <deque>
#include <vector>

#include "model/types/geometry.hpp"

namespace kernscope::core::emulator {

/// An integer for each work-item. Its operands are earlier formulas.
struct Formula {
  enum class Kind : std::uint8_t {
    Constant,
    Item,
    Id,
    Size,
    Operation,
    Guard,  ///< The first operand where the second equals `number`, or is not known. Zero elsewhere.
  };
  Kind kind = Kind::Constant;
  unsigned bits = 1;
  std::uint64_t number = 0;  ///< A value, an axis, or LLVM's opcode.
  unsigned predicate = 0;
  std::vector<std::uint32_t> operands;
};

/// The bytes that an access touches.
struct Footprint {
  std::uint32_t offset = 0;
  std::uint32_t is_active = 0;
  std::uint64_t size = 0;
  bool writes = false;
};

/// That some accesses to one object leave each byte that is written to one team of consecutive work-items.
struct Claim {
  std::vector<Footprint> footprints;
  std::uint32_t team = 1;
};

class Prover {
 public:
  explicit Prover(const Size3& local_size) : size_(local_size), items_(volume(local_size)) {}

  /// `formulas` may only grow between calls. False if it cannot be told.
  bool proves(const Claim& claim, const std::vector<Formula>& formulas);

 private:
  /// One for each work-item, zero-extended. Empty if they are not known.
  using Values = std::vector<std::uint64_t>;

  const Values& values_of(std::uint32_t index, const std::vector<Formula>& formulas);
  Values evaluate(const Formula& formula, const std::vector<Formula>& formulas);
  template <class Function>
  Values tabulate(const Function& of_item);
  bool afford(std::uint64_t steps);

  Size3 size_;
  std::uint32_t items_;
  std::uint64_t spent_ = 0;
  std::deque<Values> tables_;  ///< By formula.
};

}  // namespace kernscope::core::emulator
