#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/abi/kernel_layout.hpp"

namespace kernscope::core::emulator {

struct PrintArguments {
  std::span<const PrintOperand> operands;
  const std::uint64_t* components = nullptr;  ///< Integers sign-extended, floats as doubles.
  std::function<std::string_view(std::uint64_t address)> string_at;
};

/// The arguments that a C format asks for, after the usual promotions.
std::vector<PrintOperand> operands_of_format(std::string_view format);

/// Appends what OpenCL C's printf prints. A conversion that is malformed, or does not match its argument, is
/// copied as it stands, and makes the result false.
bool format_print(std::string_view format, PrintArguments arguments, std::string& text);

}  // namespace kernscope::core::emulator
