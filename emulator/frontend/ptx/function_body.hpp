#pragma once

#include "emulator/frontend/ptx/module_scope.hpp"

namespace kernscope::emulator::ptx {

/// Gives a function that the module has declared its body. Every register is an alloca.
void translate_function(ModuleScope& module, const Function& source);

}  // namespace kernscope::emulator::ptx
