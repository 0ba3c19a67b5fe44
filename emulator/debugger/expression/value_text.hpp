#pragma once

#include "emulator/debugger/expression/parser.hpp"

namespace kernscope::core::emulator::debug {

/// Such as "{x = 1.5, p = &in[12], n = <never written>}". Throws InputError if the value cannot be read.
std::string value_text(const Expression& expression, const Viewpoint& view, Format format = Format::Natural);

/// Its members, components or elements. A pointer has those up to the end of what it points into.
std::uint64_t count_children(const Expression& expression, const Viewpoint& view);

}  // namespace kernscope::core::emulator::debug
