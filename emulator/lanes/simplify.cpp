#include "emulator/lanes/simplify.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emulator/jit/run_passes.hpp"
#include "emulator/lanes/interleave.hpp"
#include "emulator/lanes/marks.hpp"

namespace kernscope::emulator::lanes {
namespace {

// Jump threading and unswitching would mix the checks' branches with the user's.
constexpr std::string_view kPasses =
    "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars),correlated-propagation,constraint-elimination,instcombine<no-"
    "verify-fixpoint>,"
    "simplifycfg<no-keep-loops>,lower-switch,adce";

void inline_builtins(llvm::Function& function) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
  }
  while (!calls.empty()) {
    llvm::CallBase* call = calls.pop_back_val();
    const llvm::Function* callee = call->getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || commutation_of(*call) || is_joint(*call)) continue;
    llvm::InlineFunctionInfo inlined;
    if (llvm::InlineFunction(*call, inlined, false, nullptr, false).isSuccess())
      llvm::append_range(calls, inlined.InlinedCallSites);
  }
}

/// A lane's variable must outlive the others' turns.
void drop_lifetimes(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::isa<llvm::LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  }
}

/// A saved condition takes a byte, where a vector of them would take bits.
void save_conditions_as_bytes(llvm::Function& function) {
  for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) ||
        !llvm::getLoadStoreType(&access)->isIntegerTy(1))
      continue;
    Builder builder(&access);
    if (llvm::isa<llvm::StoreInst>(access)) {
      access.setOperand(0, builder.CreateZExt(access.getOperand(0), builder.getInt8Ty()));
    } else {
      replace_and_erase(access,
                        builder.CreateTrunc(builder.CreateLoad(builder.getInt8Ty(), access.getOperand(0)),
                                            access.getType()));
    }
  }
}

}  // namespace

void simplify(llvm::Function& function) {
  mark_noted_strides(function);
  inline_builtins(function);
  drop_lifetimes(function);
  run_passes(function, kPasses);
  expand_copies(function);
  save_conditions_as_bytes(function);
}

}  // namespace kernscope::emulator::lanes
