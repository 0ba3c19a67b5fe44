#pragma once

#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

/// From the guard or opcode to the semicolon.
Instruction read_instruction(Reader& reader);

}  // namespace kernscope::core::ptx
