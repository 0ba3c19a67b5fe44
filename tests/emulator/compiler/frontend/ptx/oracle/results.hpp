#pragma once

#include <map>
#include <string>

#include "model/backend/backend.hpp"
#include "tests/emulator/compiler/frontend/ptx/oracle/kernel_text.hpp"
#include "tests/emulator/compiler/frontend/ptx/oracle/operands.hpp"

namespace kernscope::core::oracle {

/// By the name of each form.
using Results = std::map<std::string, Words>;

/// Adds, for each form, the cases of its first result, then those of the next. Throws if there is a finding.
void run_batch(Backend& backend, const Batch& batch, Results& results);

/// The emulator without its optional checks.
std::unique_ptr<Backend> open_emulator();

}  // namespace kernscope::core::oracle
