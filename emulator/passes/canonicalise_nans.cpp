#include <llvm/IR/IntrinsicInst.h>

#include "emulator/passes/passes.hpp"

namespace kernscope::emulator {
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

}  // namespace

void canonicalise_nans(Kernel& kernel) {
  for (llvm::CallInst* call : calls_to(Primitive::Canonical, *kernel.function)) {
    llvm::Value* single = call->getArgOperand(0);
    call->replaceUsesWithIf(single, [](const llvm::Use& use) { return ignores_payload(*use.getUser()); });
    Builder builder(call);
    llvm::Value* nan = kernel.state(offsetof(GroupState, canonical_nan), builder.getInt32Ty());
    replace_and_erase(*call, call->use_empty() ? single : replace_nan(builder, single, nan));
  }
}

}  // namespace kernscope::emulator
