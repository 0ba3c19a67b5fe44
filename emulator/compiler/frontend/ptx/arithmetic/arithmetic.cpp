#include "emulator/compiler/frontend/ptx/arithmetic/arithmetic.hpp"

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"

namespace kernscope::core::emulator::ptx {

std::vector<Opcode> arithmetic_opcodes() {
  std::vector<Opcode> all;
  for (const auto family : {integer_opcodes, logic_opcodes, bit_field_opcodes, comparison_opcodes,
                            float_opcodes, approximation_opcodes, conversion_opcodes, video_opcodes}) {
    llvm::append_range(all, family());
  }
  return all;
}

}  // namespace kernscope::core::emulator::ptx
