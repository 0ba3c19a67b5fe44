#include "emulator/host/faulting_access.hpp"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <array>
#include <bit>

namespace kernscope::core::emulator {

#ifdef __x86_64__

std::vector<FaultingAccess> faulting_accesses(const ucontext_t& context) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetDisassembler();
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target& target = *llvm::TargetRegistry::lookupTarget(triple, error);
  const llvm::MCTargetOptions options;
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target.createMCRegInfo(triple));
  const std::unique_ptr<llvm::MCAsmInfo> assembly(target.createMCAsmInfo(*registers, triple, options));
  const std::unique_ptr<llvm::MCSubtargetInfo> processor(target.createMCSubtargetInfo(triple, "", ""));
  const std::unique_ptr<llvm::MCInstrInfo> opcodes(target.createMCInstrInfo());
  llvm::MCContext machine(triple, assembly.get(), registers.get(), processor.get());
  const std::unique_ptr<llvm::MCDisassembler> decoder(target.createMCDisassembler(*processor, machine));

  const greg_t* values = context.uc_mcontext.gregs;
  constexpr std::size_t kLongestInstruction = 15;
  llvm::MCInst instruction;
  std::uint64_t length = 0;
  if (decoder->getInstruction(instruction, length,
                              {std::bit_cast<const std::uint8_t*>(values[REG_RIP]), kLongestInstruction}, 0,
                              llvm::nulls()) != llvm::MCDisassembler::Success)
    return {};
  const auto value_of = [&](unsigned index) -> std::uint64_t {
    constexpr std::array kByDwarfNumber{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                        REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};
    const llvm::MCOperand& operand = instruction.getOperand(index);
    if (operand.isImm()) return operand.getImm();
    const std::uint64_t number = operand.getReg() ? registers->getDwarfRegNum(operand.getReg(), false) : -1;
    return number < kByDwarfNumber.size() ? values[kByDwarfNumber.at(number)] : 0;
  };
  const llvm::MCInstrDesc& opcode = opcodes->get(instruction.getOpcode());
  std::vector<unsigned> parts;
  for (unsigned i = 0; i < std::min(opcode.getNumOperands(), instruction.getNumOperands()); ++i) {
    if (opcode.operands()[i].OperandType == llvm::MCOI::OPERAND_MEMORY) parts.push_back(i);
  }
  if (parts.empty()) return {};
  // Base, scale, index, displacement and segment; or else a string instruction's.
  if (parts.size() < 5)
    return {{static_cast<std::uint64_t>(values[REG_RSI]), AccessKind::Read},
            {static_cast<std::uint64_t>(values[REG_RDI]), AccessKind::Write}};
  return {{value_of(parts[0]) + value_of(parts[1]) * value_of(parts[2]) + value_of(parts[3]),
           opcode.mayStore() ? AccessKind::Write : AccessKind::Read}};
}

#else

std::vector<FaultingAccess> faulting_accesses(const ucontext_t& /*context*/) { return {}; }

#endif

}  // namespace kernscope::core::emulator
