#pragma once

#include "emulator/compiler/frontend/ptx/dwarf/scopes.hpp"
#include "emulator/compiler/frontend/ptx/emit/module_scope.hpp"

namespace kernscope::core::emulator::ptx {

/// Gives a function that the module has declared its body. Every register is an alloca.
/// `blocks` matter only if the program has a source map.
void translate_function(ModuleScope& module, const Function& source, const SourceBlocks& blocks);

}  // namespace kernscope::core::emulator::ptx
