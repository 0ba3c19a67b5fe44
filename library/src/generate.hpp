#pragma once

#include <map>

#include "kernscope/v1/compose.hpp"
#include "library/src/program.hpp"

namespace kernscope::v1::detail {

struct Generated {
  std::string text;
  std::map<std::string, Settings> kernels;
};

/// Throws InputError.
Generated generate(const Module& module, Language language);

}  // namespace kernscope::v1::detail
