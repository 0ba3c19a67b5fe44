#pragma once

#include <string>
#include <string_view>

#include "model/types/signature.hpp"

namespace kernscope::core::cuda {

/// "ns::table" for a mangled variable or function, with template arguments but no parameter list; "tile" for
/// a variable declared inside a function. Any other name is returned as it is.
std::string source_name(std::string_view symbol);

/// As `source_name`, but with a function's parameter list, which tells overloads apart.
std::string source_name_with_parameters(std::string_view symbol);

/// Whether two C++ names differ at most in their spaces.
bool same_name(std::string_view a, std::string_view b);

/// Whether `name` is the kernel's own, its symbol, or its name with the parameter list.
bool answers_to(const KernelSignature& kernel, std::string_view name);

}  // namespace kernscope::core::cuda
