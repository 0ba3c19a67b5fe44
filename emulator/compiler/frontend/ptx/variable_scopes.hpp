#pragma once

#include <map>
#include <span>
#include <string>

#include "emulator/compiler/frontend/ptx/dwarf/declarations.hpp"

namespace kernscope::core::emulator::ptx {

struct ScopeChange {
  std::uint64_t offset = 0;  ///< Of the variable, in the depot.
  bool is_in_scope = false;
};

/// The labels at which control enters or leaves the blocks that declare these variables.
std::multimap<std::string, ScopeChange> find_scope_changes(const core::ptx::Function& function,
                                                           std::span<const SourceDeclarations::Local> locals);

}  // namespace kernscope::core::emulator::ptx
