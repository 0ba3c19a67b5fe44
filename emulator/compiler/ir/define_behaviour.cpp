#include "emulator/compiler/ir/define_behaviour.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace kernscope::core::emulator {
namespace {

/// Only what changes a call's meaning survives.
llvm::AttributeList essential(llvm::LLVMContext& context, const llvm::AttributeList& attributes,
                              unsigned count) {
  llvm::AttributeList kept;
  for (unsigned i = 0; i < count; ++i) {
    for (const auto kind : {llvm::Attribute::ByVal, llvm::Attribute::Alignment}) {
      const llvm::Attribute attribute = attributes.getParamAttr(i, kind);
      if (attribute.isValid() && attributes.hasParamAttr(i, llvm::Attribute::ByVal)) {
        kept = kept.addParamAttribute(context, i, attribute);
      }
    }
  }
  return kept;
}

void replace_undefined_operands(llvm::Instruction& instruction) {
  for (llvm::Use& use : instruction.operands()) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(use.get());
    if (constant == nullptr) continue;
    if (llvm::PatternMatch::match(constant, llvm::PatternMatch::m_Undef())) {
      use.set(llvm::Constant::getNullValue(constant->getType()));
    } else if (constant->containsUndefOrPoisonElement()) {
      use.set(llvm::Constant::replaceUndefsWith(
          constant, llvm::Constant::getNullValue(constant->getType()->getScalarType())));
    }
  }
}

/// The instruction that replaces this one, if it needs replacing.
llvm::Value* safe_form(llvm::Instruction& instruction) {
  if (!llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) return nullptr;
  llvm::Value* source = instruction.getOperand(0);
  const auto saturating =
      llvm::isa<llvm::FPToSIInst>(instruction) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
  return llvm::IRBuilder<>(&instruction)
      .CreateIntrinsic(saturating, {instruction.getType(), source->getType()}, {source});
}

void define_intrinsic(llvm::IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::assume:
    case llvm::Intrinsic::experimental_noalias_scope_decl: call.eraseFromParent(); return;
    case llvm::Intrinsic::abs:
    case llvm::Intrinsic::ctlz:
    case llvm::Intrinsic::cttz: call.setArgOperand(1, llvm::ConstantInt::getFalse(call.getContext())); break;
    default: break;
  }
  // A copy's attributes carry its alignment, which the checks need.
  if (!llvm::isa<llvm::MemIntrinsic>(call)) call.setAttributes({});
}

}  // namespace

void remove_poison(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    instruction.dropPoisonGeneratingFlags();
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.copyFastMathFlags(llvm::FastMathFlags());
    replace_undefined_operands(instruction);
  }
}

void define_behaviour(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  remove_poison(function);
  llvm::LLVMContext& context = function.getContext();
  llvm::AttributeList attributes = essential(context, function.getAttributes(), function.arg_size());
  for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("kernscope")) {
      attributes = attributes.addFnAttribute(context, attribute);
    }
  }
  function.setAttributes(attributes.addFnAttribute(context, llvm::Attribute::NoUnwind));
  function.setCallingConv(llvm::CallingConv::C);
  function.setComdat(nullptr);

  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.dropUnknownNonDebugMetadata(
        {llvm::LLVMContext::MD_loop, context.getMDKindID("kernscope.components")});
    if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      define_intrinsic(*intrinsic);
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      call->setAttributes(essential(context, call->getAttributes(), call->arg_size()));
      call->setCallingConv(llvm::CallingConv::C);
    } else if (llvm::Value* safe = safe_form(instruction)) {
      instruction.replaceAllUsesWith(safe);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace kernscope::core::emulator
