#include <fmt/format.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::Function* inlinable_callee(const llvm::Instruction& instruction) {
  llvm::Function* callee = callee_of(instruction);
  return callee != nullptr && !callee->isDeclaration() && !is_opaque(*callee) ? callee : nullptr;
}

bool has_zero_component(const llvm::Constant& constant) {
  for (unsigned component = 0;
       constant.getType()->isVectorTy() && component < component_count(constant.getType()); ++component) {
    const llvm::Constant* element = constant.getAggregateElement(component);
    if (element == nullptr || element->isNullValue()) return true;
  }
  return constant.isNullValue();
}

/// The inliner would fold `x / 0` and `garbage * 0` away, and their findings with them.
void hide_zeros(llvm::Instruction& instruction) {
  if (!instruction.isIntDivRem() && instruction.getOpcode() != llvm::Instruction::Mul) return;
  for (llvm::Use& operand : instruction.operands()) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
    if (constant == nullptr || !has_zero_component(*constant)) continue;
    Builder builder(&instruction);
    operand.set(call_primitive(builder, Primitive::Hidden, {constant}, constant->getType()));
  }
}

/// Returns the calls that came with the body.
llvm::SmallVector<llvm::CallBase*, 8> inline_call(llvm::CallBase& call) {
  const llvm::DebugLoc place = call.getDebugLoc();
  llvm::BasicBlock& block = *call.getParent();
  llvm::Instruction* before = call.getPrevNode();
  auto copies =
      llvm::count_if(llvm::seq(call.arg_size()), [&](unsigned index) { return call.isByValArgument(index); });
  llvm::InlineFunctionInfo inlined;
  if (!llvm::InlineFunction(call, inlined).isSuccess()) return {};
  // The copies of structs that are passed by value come first. They belong to the call, not to the body.
  for (llvm::Instruction* at = before != nullptr ? before->getNextNode() : &block.front();
       copies != 0 && llvm::isa<llvm::LifetimeIntrinsic, llvm::MemCpyInst>(at); at = at->getNextNode()) {
    if (!llvm::isa<llvm::MemCpyInst>(at)) continue;
    at->setDebugLoc(place);
    --copies;
  }
  return inlined.InlinedCallSites;
}

/// Visits each function once, callees first.
class CallTree {
 public:
  /// The function's size once everything is inlined, saturating just above the limit.
  std::uint64_t prepare(llvm::Function& function) {
    if (const auto known = sizes_.find(&function); known != sizes_.end()) return known->second;
    active_.insert(&function);
    std::uint64_t size = 0;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      hide_zeros(instruction);
      llvm::Function* callee = inlinable_callee(instruction);
      if (active_.contains(callee)) {
        throw InputError(
            source_location(nearest_location(instruction)),
            fmt::format("this call of '{}' is recursive, which OpenCL C does not allow; use a loop",
                        callee->getName().str()));
      }
      size = std::min(size + 1 + (callee != nullptr ? prepare(*callee) : 0), kMaxInstructions + 1);
    }
    active_.erase(&function);
    return sizes_[&function] = size;
  }

 private:
  llvm::DenseMap<const llvm::Function*, std::uint64_t> sizes_;
  llvm::SmallPtrSet<const llvm::Function*, 16> active_;
};

}  // namespace

void inline_calls(Kernel& kernel) {
  if (CallTree().prepare(*kernel.function) > kMaxInstructions) {
    throw LimitExceeded(
        kernel.signature.where,
        fmt::format("with its calls inlined, kernel '{}' has more than the limit of {} instructions",
                    kernel.signature.name, kMaxInstructions));
  }
  llvm::SmallVector<llvm::CallBase*> calls{llvm::cast<llvm::CallBase>(&kernel.function->back().front())};
  // Last call first: inlining moves what follows the call in its block, which is then little.
  while (!calls.empty()) {
    llvm::CallBase* call = calls.pop_back_val();
    if (inlinable_callee(*call) == nullptr) continue;
    llvm::append_range(calls, inline_call(*call));
  }
  const auto exits = calls_to(Primitive::Exit, *kernel.function);
  for (llvm::CallInst* exit : llvm::reverse(exits)) {
    llvm::BasicBlock* block = exit->getParent();
    llvm::changeToUnreachable(exit);
    block->getTerminator()->eraseFromParent();
    Builder builder(block);
    builder.CreateRet(builder.getInt32(kReturnPoint));
  }
  llvm::EliminateUnreachableBlocks(*kernel.function);
}

}  // namespace kernscope::core::emulator
