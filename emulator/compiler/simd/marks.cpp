#include "emulator/compiler/simd/marks.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace kernscope::core::emulator::simd {
namespace {

constexpr llvm::StringLiteral kMark = "kernscope-mark";
constexpr llvm::StringLiteral kSerial = "kernscope-serial";
constexpr llvm::StringLiteral kJoint = "kernscope-joint";
constexpr llvm::StringLiteral kShared = "kernscope.shared";
constexpr llvm::StringLiteral kStride = "kernscope.stride";

const llvm::Function* callee_with(llvm::StringRef attribute, const llvm::Value& value) {
  const llvm::Function* callee = callee_of(value);
  return callee != nullptr && callee->hasFnAttribute(attribute) ? callee : nullptr;
}

void describe(llvm::Function& declaration, Mark mark) {
  declaration.addFnAttr(kMark, std::to_string(static_cast<int>(mark)));
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  if (mark == Mark::Lane) {
    declaration.setDoesNotAccessMemory();
    declaration.setSpeculatable();
  } else if (mark < Mark::BeginSerial) {
    if (mark != Mark::WholeWarp) declaration.setOnlyAccessesInaccessibleMemory();
    declaration.setConvergent();
  }
}

}  // namespace

llvm::CallInst* call_mark(Builder& builder, Mark mark, llvm::ArrayRef<llvm::Value*> operands,
                          llvm::Type* result) {
  if (result == nullptr) result = builder.getVoidTy();
  std::string name;
  llvm::raw_string_ostream(name) << "lanes." << static_cast<int>(mark) << '.' << *result;
  llvm::FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, llvm::FunctionType::get(result, true));
  describe(*llvm::cast<llvm::Function>(callee.getCallee()), mark);
  return builder.CreateCall(callee, operands);
}

std::optional<Mark> mark_of(const llvm::Value& value) {
  const llvm::Function* callee = callee_with(kMark, value);
  if (callee == nullptr) return std::nullopt;
  return static_cast<Mark>(callee->getFnAttributeAsParsedInteger(kMark));
}

llvm::SmallVector<llvm::CallInst*> calls_to(Mark mark, llvm::Function& function) {
  return find_all<llvm::CallInst>(function, [&](auto& call) { return mark_of(call) == mark; });
}

void lower_marks(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (mark_of(instruction) == Mark::Strided || mark_of(instruction) == Mark::Butterfly) {
      replace_and_erase(instruction, instruction.getOperand(0));
    } else if (mark_of(instruction) == Mark::HasStride || mark_of(instruction) == Mark::ActiveLanes) {
      replace_and_erase(instruction, llvm::Constant::getNullValue(instruction.getType()));
    } else if (mark_of(instruction) == Mark::LaneCount) {
      replace_and_erase(instruction, llvm::ConstantInt::get(instruction.getType(), 1));
    } else if (is_joint(instruction)) {
      instruction.eraseFromParent();
    }
  }
}

void mark_serial(llvm::Function& function, Commutation commutation) {
  function.addFnAttr(kSerial, std::to_string(commutation));
}

std::optional<Commutation> commutation_of(const llvm::Instruction& call) {
  const llvm::Function* callee = callee_with(kSerial, call);
  if (callee == nullptr) return std::nullopt;
  return static_cast<Commutation>(callee->getFnAttributeAsParsedInteger(kSerial));
}

void mark_joint(llvm::Function& function) { function.addFnAttr(kJoint); }
bool is_joint(const llvm::Instruction& call) { return callee_with(kJoint, call) != nullptr; }

void mark_shared(llvm::AllocaInst& variable) {
  variable.setMetadata(kShared, llvm::MDNode::get(variable.getContext(), {}));
}
bool is_shared(const llvm::AllocaInst& variable) { return variable.hasMetadata(kShared); }

void note_stride(llvm::LoadInst& load, std::int64_t stride, bool is_certain) {
  Builder builder(load.getContext());
  load.setMetadata(kStride, llvm::MDNode::get(load.getContext(),
                                              {llvm::ConstantAsMetadata::get(builder.getInt64(stride)),
                                               llvm::ConstantAsMetadata::get(builder.getInt1(is_certain))}));
}

void mark_noted_strides(llvm::Function& function) {
  for (llvm::Instruction& load : llvm::instructions(function)) {
    const llvm::MDNode* note = load.getMetadata(kStride);
    if (note == nullptr || load.use_empty()) continue;
    const auto fact = [&](unsigned index) {
      return llvm::mdconst::extract<llvm::Constant>(note->getOperand(index));
    };
    change_result(load, [&](Builder& builder) {
      return call_mark(builder, Mark::Strided, {&load, fact(0), fact(1)}, load.getType());
    });
  }
}

}  // namespace kernscope::core::emulator::simd
