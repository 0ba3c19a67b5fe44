#pragma once

#include <string>
#include <vector>

#include "model/types/signature.hpp"

namespace kernscope::core::test {

/// Gives random scripts of tests/exec/script.hpp to a program, and compares its races with a plain model's.
void check_random_commands(Api api, const std::vector<std::string>& program);

}  // namespace kernscope::core::test
