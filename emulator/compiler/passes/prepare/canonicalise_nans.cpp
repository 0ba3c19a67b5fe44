#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

/// Whether one NaN is as good as another to it. The front end makes its result canonical in turn.
bool ignores_payload(const llvm::User& user) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&user)) {
    return llvm::is_contained({llvm::Intrinsic::fma, llvm::Intrinsic::sqrt, llvm::Intrinsic::fptosi_sat,
                               llvm::Intrinsic::fptoui_sat},
                              call->getIntrinsicID());
  }
  return llvm::isa<llvm::BinaryOperator, llvm::FCmpInst>(user);
}

/// A sum that a loop carries need not be canonical at each trip. Where a phi merges only canonical values, it
/// takes them as they come, and its own value is made canonical in their place.
void move_past_phis(llvm::Function& function) {
  llvm::SetVector<llvm::PHINode*> phis;
  for (llvm::BasicBlock& block : function) {
    for (llvm::PHINode& phi : block.phis()) {
      if (phi.getType()->isFloatTy()) phis.insert(&phi);
    }
  }
  const auto is_canonical = [&](llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value);
    return constant != nullptr ? !constant->isNaN()
                               : primitive_of(*value) == Primitive::Canonical ||
                                     phis.contains(llvm::dyn_cast<llvm::PHINode>(value));
  };
  while (phis.remove_if(
      [&](llvm::PHINode* phi) { return !llvm::all_of(phi->operand_values(), is_canonical); })) {
  }
  for (llvm::PHINode* phi : phis) {
    for (llvm::Use& incoming : phi->operands()) {
      if (primitive_of(*incoming) == Primitive::Canonical)
        incoming.set(llvm::cast<llvm::CallInst>(incoming)->getArgOperand(0));
    }
  }
  for (llvm::PHINode* phi : phis) {
    Builder builder(phi->getParent(), phi->getParent()->getFirstInsertionPt());
    llvm::Value* canonical = call_primitive(builder, Primitive::Canonical, {phi}, phi->getType());
    phi->replaceUsesWithIf(canonical, [&](const llvm::Use& use) {
      return use.getUser() != canonical && !phis.contains(llvm::dyn_cast<llvm::PHINode>(use.getUser()));
    });
  }
}

}  // namespace

void canonicalise_nans(Kernel& kernel) {
  move_past_phis(*kernel.function);
  for (llvm::CallInst* call : calls_to(Primitive::Canonical, *kernel.function)) {
    llvm::Value* single = call->getArgOperand(0);
    call->replaceUsesWithIf(single, [](const llvm::Use& use) { return ignores_payload(*use.getUser()); });
    Builder builder(call);
    llvm::Value* nan = kernel.state(offsetof(GroupState, canonical_nan), builder.getInt32Ty());
    replace_and_erase(*call, call->use_empty() ? single : replace_nan(builder, single, nan));
  }
}

}  // namespace kernscope::core::emulator
