#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "emulator/compiler/frontend/ptx/arithmetic/arithmetic.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"
#include "emulator/compiler/frontend/ptx/matrix/matrix.hpp"
#include "emulator/compiler/frontend/ptx/steps.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

struct Refused {
  std::string_view opcodes;
  std::string_view reason;
};

/// The rest of the ISA.
constexpr auto kRefused = std::to_array<Refused>({
    {"tex tld4 txq suld sust sured suq istypep", "the emulator has no textures or surfaces"},
    {"wgmma setmaxnreg", "the emulator has no warpgroup instructions"},
    {"mapa getctarank clusterlaunchcontrol", "the emulator has no clusters"},
    {"tensormap", "the emulator has no tensor memory accelerator"},
    {"mbarrier", "the emulator has no barrier objects; use __syncthreads or a named barrier"},
    {"alloca stacksave stackrestore", "arrays must have a fixed size"},
    {"tcgen05 multimem fabric discard", ""},
});

const std::multimap<std::string_view, Opcode>& opcodes() {
  static const auto table = [] {
    std::multimap<std::string_view, Opcode> rows;
    for (const auto family : {arithmetic_opcodes, matrix_opcodes, move_opcodes, memory_opcodes,
                              atomic_opcodes, control_opcodes, call_opcodes, warp_opcodes}) {
      for (const Opcode& row : family()) rows.emplace(row.name, row);
    }
    return rows;
  }();
  return table;
}

std::optional<Type> first_type(const Instruction& instruction) {
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto type = find_type(modifier)) return type;
  }
  return std::nullopt;
}

}  // namespace

void emit_instruction(Emitter& emitter) {
  const Instruction& instruction = emitter.instruction;
  const auto type = first_type(instruction);
  const auto rows = llvm::make_range(opcodes().equal_range(instruction.opcode));
  for (const Opcode& row : llvm::make_second_range(rows)) {
    if (!row.types.empty() && (!type || !row.types.has(*type))) continue;
    row.emit(emitter);
    if (emitter.has_modifiers_left()) emitter.unsupported();
    return;
  }
  if (!rows.empty() && instruction.modifiers.empty()) emitter.malformed("it needs a type, such as .u32");
  if (!rows.empty()) emitter.unsupported();
  for (const Refused& refused : kRefused) {
    if (llvm::is_contained(llvm::split(refused.opcodes, ' '), llvm::StringRef(instruction.opcode)))
      emitter.unsupported(refused.reason);
  }
  throw InputError(emitter.module().where(instruction.at),
                   fmt::format("unknown instruction '{}'", full_name(instruction)));
}

}  // namespace kernscope::core::emulator::ptx
