#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/languages/ptx/syntax.hpp"

namespace kernscope::core::emulator::ptx {

struct InlinedCall {
  std::string function;
  core::ptx::SourcePoint called_at;
  std::string end;  ///< The label after its code.
};

/// By the label that they start at, outermost first. A -G build says this only in its DWARF, not in `.loc`.
std::map<std::string, std::vector<InlinedCall>> read_inlined_calls(const core::ptx::Module& module);

}  // namespace kernscope::core::emulator::ptx
