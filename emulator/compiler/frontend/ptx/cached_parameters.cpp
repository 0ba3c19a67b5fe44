// Only an optimiser turns `const __restrict__` into ld.global.nc, and -G keeps no trace of the qualifier. So
// each parameter is followed through the optimised PTX, to see whether it serves only such loads.

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "emulator/compiler/frontend/ptx/steps.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// The instructions that name each register or parameter, other than to set it.
using Uses = llvm::StringMap<llvm::SmallVector<const Instruction*>>;

Uses uses_in(const Function& function) {
  Uses uses;
  for (const Statement& statement : function.body) {
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) continue;
    for (const auto [index, operand] : llvm::enumerate(instruction->operands)) {
      if (index != 0 || operand.kind == Operand::Kind::Address) uses[operand.name].push_back(instruction);
      for (const Operand& element : operand.elements) uses[element.name].push_back(instruction);
    }
  }
  return uses;
}

bool passes_address_on(const Instruction& instruction) {
  const auto is = [&](std::string_view opcode) { return instruction.opcode == opcode; };
  return instruction.operands.front().kind == Operand::Kind::Name &&
         (is("mov") || is("cvta") || is("add") || is("sub") || is("mad") || is("selp") ||
          (is("ld") && llvm::is_contained(instruction.modifiers, "param")));
}

bool is_only_read_through_cache(const std::string& parameter, const Uses& uses) {
  bool is_read = false;
  llvm::StringSet<> reached;
  for (llvm::SmallVector<llvm::StringRef> names{parameter}; !names.empty();) {
    for (const Instruction* use : uses.lookup(names.pop_back_val())) {
      if (use->opcode == "ld" && llvm::is_contained(use->modifiers, "nc")) {
        is_read = true;
      } else if (passes_address_on(*use)) {
        const std::string& result = use->operands.front().name;
        if (reached.insert(result).second) names.push_back(result);
      } else if (use->opcode != "setp") {
        return false;
      }
    }
  }
  return is_read;
}

}  // namespace

void mark_cached_parameters(KernelSignature& kernel, const Module& optimised) {
  const auto twin = std::ranges::find(optimised.functions, kernel.symbol, &Function::name);
  if (twin == optimised.functions.end()) return;
  const Uses uses = uses_in(*twin);
  for (const auto [parameter, in_ptx] : llvm::zip(kernel.parameters, twin->parameters))
    parameter.is_read_through_cache = is_only_read_through_cache(in_ptx.name, uses);
}

}  // namespace kernscope::core::emulator::ptx
