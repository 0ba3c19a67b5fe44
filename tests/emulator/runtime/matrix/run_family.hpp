#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/backend/backend.hpp"
#include "tests/emulator/runtime/matrix/forms.hpp"

namespace kernscope::core::test::matrix {

/// By the form's name: a digest of all the memory that its trials were given.
using Digests = std::map<std::string, std::uint64_t>;

/// Throws if a launch has a finding.
Digests run_family(const Family& family, Backend& backend);

}  // namespace kernscope::core::test::matrix
