#include "emulator/compiler/passes/common/size_questions.hpp"

#include <algorithm>

namespace kernscope::core::emulator {
namespace {

bool passes(const Size3& size, SizeTest test, std::uint64_t number) {
  switch (test) {
    case SizeTest::WidthIs: return size[0] == number;
    case SizeTest::WidthIsAtLeast: return size[0] >= number;
    case SizeTest::WidthIsMultipleOf: return size[0] % number == 0;
    case SizeTest::HasRowsAtMost: break;
  }
  return size[1] * size[2] <= number;
}

}  // namespace

bool SizeAnswers::hold_for(const Size3& local_size) const {
  Prover prover(local_size);
  const auto test_holds = [&](const Answer& answer) {
    return passes(local_size, answer.test, answer.number) == answer.passes;
  };
  const auto claim_holds = [&](const auto& claim) {
    return prover.proves(claim.first, formulas) == claim.second;
  };
  return std::ranges::all_of(tests, test_holds) && std::ranges::all_of(claims, claim_holds);
}

bool SizeQuestions::ask(SizeTest test, std::uint64_t number) {
  return answers_.tests.insert({test, number, passes(size_, test, number)}).first->passes;
}

unsigned SizeQuestions::largest(SizeTest test, unsigned most) {
  while (most > 1 && !ask(test, most)) most /= 2;
  return most;
}

std::uint32_t SizeQuestions::add(Formula formula) {
  answers_.formulas.push_back(std::move(formula));
  return answers_.formulas.size() - 1;
}

bool SizeQuestions::proves(Claim claim) {
  const bool holds = prover_.proves(claim, answers_.formulas);
  answers_.claims.emplace_back(std::move(claim), holds);
  return holds;
}

}  // namespace kernscope::core::emulator
