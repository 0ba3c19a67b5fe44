#pragma once

#include "model/languages/ptx/reader.hpp"

namespace kernscope::ptx {

/// From the guard or opcode to the semicolon.
Instruction read_instruction(Reader& reader);

}  // namespace kernscope::ptx
