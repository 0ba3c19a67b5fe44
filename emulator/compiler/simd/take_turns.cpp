// What has no vector form is done by one lane after another. The vectors go through memory, which is how
// processors index them anyway.
//
// Every check has such a loop on its rare path. Written out in place, those would be most of a region, and
// most of the time that compiling takes. So checks of the same shape share a function that holds the loop.

#include <bit>

#include "emulator/compiler/simd/outline.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

/// A vector of odd-sized integers is packed in memory, and could not be indexed.
llvm::Type* in_memory(llvm::Type* leaf) {
  if (!leaf->isIntegerTy()) return leaf;
  return llvm::Type::getIntNTy(leaf->getContext(), std::max(std::bit_ceil(leaf->getIntegerBitWidth()), 8U));
}

/// An operand in all lanes: lane 0's value if it has a stride, and otherwise its leaves.
struct Operand {
  std::optional<std::int64_t> stride;
  Leaves values;
};
using Operands = llvm::SmallVector<Operand>;

class Turns {
 public:
  Turns(Widening& widening, const llvm::Instruction& scalar)
      : widening_(widening), builder_(widening.builder), scalar_(scalar) {}

  Leaves run() {
    Operands operands;
    for (llvm::Value* input : inputs_of(scalar_)) {
      operands.push_back(
          widening_.holds(input) == builder_.getTrue()
              ? Operand{widening_.analysis.uniformity_of(input).stride, {widening_.first(input)}}
              : Operand{std::nullopt, widening_.leaves(input)});
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&scalar_);
    if (call != nullptr && call->hasFnAttr(llvm::Attribute::Cold)) return call_shared_loop(*call, operands);
    return loop(widening_.mask, operands, call == nullptr);
  }

 private:
  void spill(Leaves& vectors) {
    for (llvm::Value*& vector : vectors) {
      llvm::Type* stored = widening_.vector_of(in_memory(vector->getType()->getScalarType()));
      llvm::AllocaInst* array = arrays_.emplace_back(widening_.new_variable(stored));
      builder_.CreateLifetimeStart(array);
      builder_.CreateStore(builder_.CreateZExt(vector, stored), array);
      vector = array;
    }
  }

  llvm::Value* in_lane(const Operand& operand, llvm::Type* type, llvm::Value* lane) {
    if (operand.stride == 0) return operand.values.front();
    if (operand.stride)
      return widening_.step_from(operand.values.front(),
                                 builder_.CreateMul(lane, builder_.getInt64(*operand.stride)));
    Leaves scalars;
    for (const auto [array, leaf] : llvm::zip_equal(operand.values, leaf_types(type))) {
      llvm::Type* stored = in_memory(leaf);
      scalars.push_back(
          builder_.CreateTrunc(builder_.CreateLoad(stored, builder_.CreateGEP(stored, array, lane)), leaf));
    }
    llvm::ArrayRef<llvm::Value*> rest = scalars;
    return widening_.put_together(type, rest);
  }

  Leaves loop(llvm::Value* mask, Operands& operands, bool is_rare) {
    for (Operand& operand : operands) {
      if (!operand.stride) spill(operand.values);
    }
    Leaves results = widening_.zeros(scalar_.getType());
    spill(results);
    for_each_lane(builder_, mask, is_rare, [&](llvm::Value* lane) {
      const Operand* next = operands.begin();
      llvm::Value* made = widening_.copy(
          scalar_, [&](llvm::Value* input) { return in_lane(*next++, input->getType(), lane); });
      for (const auto [array, result] : llvm::zip_equal(results, widening_.take_apart(made))) {
        llvm::Type* stored = in_memory(result->getType());
        builder_.CreateStore(builder_.CreateZExt(result, stored), builder_.CreateGEP(stored, array, lane));
      }
    });
    for (const auto [result, leaf] : llvm::zip_equal(results, leaf_types(scalar_.getType())))
      result = builder_.CreateTrunc(builder_.CreateLoad(widening_.vector_of(in_memory(leaf)), result),
                                    widening_.vector_of(leaf));
    for (llvm::Value* array : arrays_) builder_.CreateLifetimeEnd(array);
    return results;
  }

  /// Its parameters are the mask and the operands' values.
  llvm::Function* make_shared_loop(llvm::ArrayRef<llvm::Value*> arguments, Operands& operands) {
    llvm::Type* result =
        llvm::StructType::get(builder_.getContext(), types_of(widening_.zeros(scalar_.getType())));
    llvm::Function* function = llvm::Function::Create(
        llvm::FunctionType::get(result, types_of(arguments), false), llvm::Function::InternalLinkage, "turns",
        builder_.GetInsertBlock()->getModule());
    for (const auto attribute : {llvm::Attribute::NoUnwind, llvm::Attribute::NoInline, llvm::Attribute::Cold})
      function->addFnAttr(attribute);
    const Builder::InsertPointGuard come_back(builder_);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", function));
    unsigned parameter = 0;
    for (Operand& operand : operands) {
      for (llvm::Value*& value : operand.values) value = function->getArg(++parameter);
    }
    llvm::Value* all = llvm::Constant::getNullValue(result);
    for (const auto [index, leaf] : llvm::enumerate(loop(function->getArg(0), operands, true)))
      all = builder_.CreateInsertValue(all, leaf, index);
    builder_.CreateRet(all);
    return function;
  }

  Leaves call_shared_loop(const llvm::CallInst& call, Operands& operands) {
    Leaves arguments{widening_.mask};
    Widening::TurnShape shape{call.getCalledOperand(), {}};
    for (const Operand& operand : operands) {
      arguments.append(operand.values);
      shape.second.push_back(operand.stride);
    }
    llvm::Function*& function = widening_.shared_loops[shape];
    if (function == nullptr) function = make_shared_loop(arguments, operands);
    llvm::Value* all = builder_.CreateCall(function, arguments);
    Leaves results;
    for (unsigned index = 0; index < all->getType()->getStructNumElements(); ++index)
      results.push_back(builder_.CreateExtractValue(all, index));
    return results;
  }

  Widening& widening_;
  Builder& builder_;
  const llvm::Instruction& scalar_;
  llvm::SmallVector<llvm::AllocaInst*> arrays_;
};

}  // namespace

Leaves Widening::in_turns(const llvm::Instruction& scalar) { return Turns(*this, scalar).run(); }

}  // namespace kernscope::core::emulator::simd
