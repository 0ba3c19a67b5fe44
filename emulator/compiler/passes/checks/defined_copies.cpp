#include "emulator/compiler/passes/checks/defined_copies.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr llvm::StringLiteral kRefutation = "undefined.copy";

}  // namespace

void assume_defined_copies(const Kernel& kernel, std::vector<Access>& accesses) {
  // Nothing is known of what has passed through local memory.
  if (llvm::any_of(kernel.tables.objects,
                   [](const ObjectInfo& object) { return object.space == Space::Local; }))
    return;
  for (Access& access : accesses) {
    access.is_assumed_defined = access.usage().copied_into && !access.target.reach.anything &&
                                common_space(kernel, access.target.reach) == Space::Global;
  }
}

void refute_assumption_if(Builder& builder, llvm::Value* condition) {
  llvm::Instruction* next = &*builder.GetInsertPoint();
  begin_rare_case(builder, condition);
  builder.CreateCall(next->getModule()->getOrInsertFunction(kRefutation, builder.getVoidTy()));
  builder.SetInsertPoint(next);
}

bool is_assumption_refuted(const Kernel& kernel) {
  const llvm::Function* mark = kernel.module->getFunction(kRefutation);
  return mark != nullptr && !mark->use_empty();
}

}  // namespace kernscope::core::emulator
