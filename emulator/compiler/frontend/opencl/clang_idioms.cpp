#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "emulator/compiler/frontend/opencl/declarations.hpp"
#include "emulator/compiler/frontend/opencl/steps.hpp"
#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

llvm::Value* lower_pointer_annotation(llvm::IntrinsicInst& call) {
  llvm::StringRef text;
  unsigned index = 0;
  llvm::getConstantStringInfo(call.getArgOperand(1), text);
  if (!text.consume_front(kMemberAnnotation) || text.getAsInteger(10, index)) return call.getArgOperand(0);
  Builder builder(&call);
  return call_primitive(builder, Primitive::Member, {call.getArgOperand(0), builder.getInt32(index)},
                        call.getType());
}

}  // namespace

void unwrap_kernels(ProgramIR& program) {
  for (const KernelSignature& kernel : program.kernels) {
    llvm::Function* stub = program.module->getFunction(kernel.name);
    llvm::Function* body = program.module->getFunction("__clang_ocl_kern_imp_" + kernel.name);
    if (stub == nullptr || body == nullptr || body->isDeclaration()) {
      throw InputError(kernel.where,
                       "kernel '" + kernel.name + "' has no external definition; remove 'inline'");
    }
    body->takeName(stub);
    stub->replaceAllUsesWith(body);
    stub->eraseFromParent();
  }
}

void lower_clang_builtins(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    Builder builder(&instruction);
    if (llvm::isa<llvm::UnreachableInst>(instruction)) call_primitive(builder, Primitive::Trap);
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    switch (call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
      case llvm::Intrinsic::ptr_annotation: replace_and_erase(*call, lower_pointer_annotation(*call)); break;
      case llvm::Intrinsic::trap:
      case llvm::Intrinsic::debugtrap:
        replace_and_erase(*call, call_primitive(builder, Primitive::Trap));
        break;
      case llvm::Intrinsic::annotation:
      case llvm::Intrinsic::var_annotation:
      case llvm::Intrinsic::prefetch:
      case llvm::Intrinsic::expect: replace_and_erase(*call, call->getArgOperand(0)); break;
      default: break;
    }
  }
}

}  // namespace kernscope::core::emulator::opencl
