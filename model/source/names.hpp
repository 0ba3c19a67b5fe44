#pragma once

#include <string>
#include <string_view>

#include "model/languages/ptx/syntax.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core::cuda {

/// As `source_name`, but with a function's parameter list, which tells overloads apart.
std::string source_name_with_parameters(std::string_view symbol);

/// Whether two C++ names differ at most in their spaces.
bool same_name(std::string_view a, std::string_view b);

/// Whether `name` is the kernel's own, its symbol, or its name with the parameter list.
bool answers_to(const KernelSignature& kernel, std::string_view name);

/// A .global or .const variable, by its symbol or its name in the source. Throws InputError with the valid
/// names.
const ptx::Variable& find_variable(const ptx::Module& module, std::string_view name);

}  // namespace kernscope::core::cuda
