#pragma once

// Checked code takes the local size at run time. The passes never see that size: they only ask yes-or-no
// questions about it, which are kept with their result. The result then serves every size that gives the same
// answers.

#include <set>

#include "emulator/compiler/passes/common/formulas.hpp"

namespace kernscope::core::emulator {

/// The width is the size along x.
enum class SizeTest : std::uint8_t { WidthIs, WidthIsAtLeast, WidthIsMultipleOf, HasRowsAtMost };

struct SizeAnswers {
  struct Answer {
    SizeTest test;
    std::uint64_t number;
    bool passes;

    auto operator<=>(const Answer&) const = default;
  };
  std::set<Answer> tests;
  std::vector<Formula> formulas;
  std::vector<std::pair<Claim, bool>> claims;

  [[nodiscard]] bool hold_for(const Size3& local_size) const;
};

class SizeQuestions {
 public:
  explicit SizeQuestions(const Size3& local_size) : size_(local_size), prover_(local_size) {}

  bool ask(SizeTest test, std::uint64_t number);
  /// The largest power of two up to `most` that passes the test.
  unsigned largest(SizeTest test, unsigned most);
  /// Returns its index, for claims and later formulas.
  std::uint32_t add(Formula formula);
  bool proves(Claim claim);

  SizeAnswers answers() && { return std::move(answers_); }

 private:
  Size3 size_;
  Prover prover_;
  SizeAnswers answers_;
};

}  // namespace kernscope::core::emulator
