#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emulator/compiler/ir/evolution.hpp"
#include "emulator/compiler/ir/run_passes.hpp"
#include "emulator/compiler/simd/interleave.hpp"
#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/steps.hpp"

namespace kernscope::core::emulator::simd {
namespace {

// Jump threading and unswitching would mix the checks' branches with the user's.
constexpr std::string_view kFirstPasses =
    "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars),correlated-propagation";
constexpr std::string_view kLastPasses =
    "constraint-elimination,instcombine<no-verify-fixpoint>,simplifycfg<no-keep-loops>,lower-switch,adce";

void inline_builtins(llvm::Function& function) {
  auto calls = find_all<llvm::CallBase>(function);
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
  for (auto* mark : find_all<llvm::LifetimeIntrinsic>(function)) mark->eraseFromParent();
}

llvm::ConstantRange range_of(llvm::Value* value, const llvm::Instruction& at, Evolution& known,
                             unsigned depth = 0) {
  constexpr unsigned kMostSteps = 5;
  if (const auto* step = llvm::dyn_cast<llvm::BinaryOperator>(value); step != nullptr && depth < kMostSteps) {
    return range_of(step->getOperand(0), at, known, depth + 1)
        .binaryOp(step->getOpcode(), range_of(step->getOperand(1), at, known, depth + 1));
  }
  return llvm::computeConstantRange(value, false, true, &known.assumptions, &at, &known.dominators)
      .intersectWith(known.scalars.getUnsignedRange(known.scalars.getSCEV(value)));
}

/// In `tile[y][k]`, only an assumption bounds the row and only scalar evolution the counter. None of LLVM's
/// passes asks both.
void decide_branches(llvm::Function& function) {
  Evolution known(function);
  for (llvm::BasicBlock& block : function) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch == nullptr || branch->isUnconditional() || known.loops.getLoopFor(&block) == nullptr) continue;
    const auto* test = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
    const auto* bound = test != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(test->getOperand(1)) : nullptr;
    if (bound == nullptr || test->getPredicate() != llvm::CmpInst::ICMP_ULT) continue;
    const llvm::ConstantRange range = range_of(test->getOperand(0), *branch, known);
    if (!range.isEmptySet() && range.getUnsignedMax().ult(bound->getValue()))
      branch->setCondition(llvm::ConstantInt::getTrue(function.getContext()));
  }
}

/// LLVM writes an `int` in a wider register with two shifts, through which no stride survives.
void restore_extensions(llvm::Function& function) {
  namespace match = llvm::PatternMatch;
  for (llvm::Instruction& shift : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::Value* wide = nullptr;
    std::uint64_t count = 0;
    if (!shift.getType()->isIntegerTy(64) ||
        !match::match(&shift, match::m_AShr(match::m_Shl(match::m_Value(wide), match::m_SpecificInt(32)),
                                            match::m_ConstantInt(count))) ||
        count > 32)
      continue;
    Builder builder(&shift);
    llvm::Value* extended =
        builder.CreateSExt(builder.CreateTrunc(wide, builder.getInt32Ty()), shift.getType());
    replace_and_erase(shift, builder.CreateShl(extended, 32 - count));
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
  run_passes(function, kFirstPasses);
  decide_branches(function);
  run_passes(function, kLastPasses);
  restore_extensions(function);
  expand_copies(function);
  save_conditions_as_bytes(function);
}

}  // namespace kernscope::core::emulator::simd
