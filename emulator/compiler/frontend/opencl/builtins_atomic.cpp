// Atomics and fences, in OpenCL 1's form and in C11's.

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <array>

#include "emulator/compiler/frontend/opencl/builtins.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

using Update = llvm::AtomicRMWInst;

struct UpdateRow {
  std::string_view name;
  Update::BinOp if_signed;
  Update::BinOp if_unsigned;
};

constexpr std::array<UpdateRow, 12> kUpdates{{
    {"add", Update::Add, Update::Add},
    {"inc", Update::Add, Update::Add},
    {"sub", Update::Sub, Update::Sub},
    {"dec", Update::Sub, Update::Sub},
    {"and", Update::And, Update::And},
    {"or", Update::Or, Update::Or},
    {"xor", Update::Xor, Update::Xor},
    {"min", Update::Min, Update::UMin},
    {"max", Update::Max, Update::UMax},
    {"xchg", Update::Xchg, Update::Xchg},
    {"exchange", Update::Xchg, Update::Xchg},
    {"flag_test_and_set", Update::Xchg, Update::Xchg},
}};

class AtomicLowering {
 public:
  AtomicLowering(BuiltinCall& builtin, llvm::StringRef name) : builtin_(builtin), builder_(builtin.builder) {
    explicit_ = name.consume_back("_explicit");
    name.consume_front("fetch_");
    name_ = name;
    bits_ = builder_.getIntNTy(8 * builtin.first_type().size());
  }

  llvm::Value* lower() {
    if (name_ == "init") return builder_.CreateStore(builtin_[1], builtin_[0]);
    if (name_ == "load") return load();
    if (name_ == "store") return store(as_bits(builtin_[1]), 2);
    if (name_ == "flag_clear") return store(builder_.getInt32(0), 1);
    if (name_ == "cmpxchg") return builder_.CreateExtractValue(compare_and_swap(builtin_[1]), 0);
    if (name_.starts_with("compare_exchange_")) return compare_exchange();
    const UpdateRow* row = find_named(kUpdates, name_);
    return row != nullptr ? update(*row) : nullptr;
  }

 private:
  llvm::Value* as_bits(llvm::Value* value) { return builder_.CreateBitCast(value, bits_); }
  [[nodiscard]] llvm::Align alignment() const { return llvm::Align(bits_->getIntegerBitWidth() / 8); }

  /// Announces the next instruction's order and scope, which an _explicit call gives from argument `first`
  /// on.
  void announce(unsigned first, unsigned orders = 1) {
    // OpenCL 1 has no acquire, so programs publish with a fence and then an atomic, and the reader's atomic
    // alone has to count as one.
    const bool is_c11 = builtin_.name.parameters.contains("_Atomic");
    llvm::Value* implied = operand(builder_, is_c11 ? Order::Sequential : Order::Acquire);
    llvm::Value* scope =
        first + orders < builtin_.size() ? builtin_[first + orders] : operand(builder_, Scope::Device);
    call_primitive(
        builder_, Primitive::Ordering,
        {explicit_ ? builtin_[first] : implied, explicit_ ? builtin_[first + orders - 1] : implied, scope});
  }

  llvm::Value* load() {
    announce(1);
    llvm::LoadInst* value = builder_.CreateAlignedLoad(bits_, builtin_[0], alignment());
    value->setAtomic(kOnHost);
    return builder_.CreateBitCast(value, builtin_.call.getType());
  }

  llvm::Value* store(llvm::Value* value, unsigned first_order) {
    announce(first_order);
    llvm::StoreInst* result = builder_.CreateAlignedStore(value, builtin_[0], alignment());
    result->setAtomic(kOnHost);
    return result;
  }

  llvm::Value* update(const UpdateRow& row) {
    const bool is_flag = name_.starts_with("flag");
    llvm::Value* value =
        is_flag || builtin_.size() == 1 ? llvm::ConstantInt::get(bits_, 1) : as_bits(builtin_[1]);
    announce(is_flag ? 1 : 2);
    const auto operation = is_signed_integer(builtin_.first_type().scalar) ? row.if_signed : row.if_unsigned;
    llvm::Value* old = builder_.CreateAtomicRMW(operation, builtin_[0], value, alignment(), kOnHost);
    return is_flag ? builder_.CreateIsNotNull(old) : builder_.CreateBitCast(old, builtin_.call.getType());
  }

  llvm::Value* compare_and_swap(llvm::Value* expected) {
    llvm::Value* desired = as_bits(builtin_[2]);
    announce(3, 2);
    return builder_.CreateAtomicCmpXchg(builtin_[0], expected, desired, alignment(), kOnHost, kOnHost);
  }

  llvm::Value* compare_exchange() {
    llvm::Value* outcome = compare_and_swap(builder_.CreateAlignedLoad(bits_, builtin_[1], alignment()));
    llvm::Value* succeeded = builder_.CreateExtractValue(outcome, 1);
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfElse(succeeded, builtin_.call.getIterator(), false));
    builder_.CreateAlignedStore(builder_.CreateExtractValue(outcome, 0), builtin_[1], alignment());
    return succeeded;
  }

  BuiltinCall& builtin_;
  Builder& builder_;
  llvm::StringRef name_;
  bool explicit_ = false;
  llvm::Type* bits_ = nullptr;
};

llvm::Value* legacy_fence(BuiltinCall& builtin, Order order) {
  Builder& builder = builtin.builder;
  return call_primitive(builder, Primitive::Fence,
                        {builtin[0], operand(builder, order), operand(builder, Scope::Device)});
}

}  // namespace

llvm::Value* lower_atomic_builtin(BuiltinCall& builtin) {
  llvm::StringRef name = builtin.name.base;
  if (name == "mem_fence") return legacy_fence(builtin, Order::AcquireRelease);
  if (name == "read_mem_fence") return legacy_fence(builtin, Order::Acquire);
  if (name == "write_mem_fence") return legacy_fence(builtin, Order::Release);
  if (name == "atomic_work_item_fence") {
    return call_primitive(builtin.builder, Primitive::Fence, {builtin[0], builtin[1], builtin[2]});
  }
  if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return nullptr;
  return AtomicLowering(builtin, name).lower();
}

}  // namespace kernscope::core::emulator::opencl
