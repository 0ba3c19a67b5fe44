#pragma once

#include <functional>
#include <span>
#include <string>

#include "tests/emulator/compiler/frontend/ptx/oracle/forms.hpp"

namespace kernscope::core::oracle {

inline constexpr std::uint64_t kBlockSize = 256;
inline constexpr std::uint64_t kCellBytes = 16;

/// Forms with the same header, operands and number of cases, which share a kernel.
using Batch = std::vector<Form>;

std::vector<Batch> make_batches(const std::vector<Form>& forms);

/// A module with the kernel `forms(operands, results, cells)`, in which each thread runs one case of each
/// form. The first two have a row of 64-bit words for each operand or result.
std::string kernel_text(const Batch& batch);

/// A form's text with each `$KIND` and `=KIND` replaced.
std::string replace_registers(
    std::string_view text, const std::function<std::string(bool is_result, const std::string& kind)>& name);

}  // namespace kernscope::core::oracle
