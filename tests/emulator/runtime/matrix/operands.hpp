#pragma once

#include <cstdint>
#include <span>

#include "tests/emulator/runtime/matrix/forms.hpp"

namespace kernscope::core::test::matrix {

/// Each lane's part of a product's region.
inline constexpr unsigned kOperandBytes = 128;

// Each trial draws from another distribution.
inline constexpr unsigned kIntegerTrials = 4;
unsigned float_trials();

/// Depends only on the form's name and the trial, on any machine.
void fill_region(const Form& form, unsigned trial, std::span<std::uint32_t> region);

std::uint64_t digest_of(std::span<const std::uint32_t> words, std::uint64_t seed);

}  // namespace kernscope::core::test::matrix
