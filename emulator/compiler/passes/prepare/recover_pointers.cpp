// Each integer that is known to be a pointer gets a twin: its object's start, and an offset that the same
// arithmetic keeps up to date. Every other address is looked up while the kernel runs.

#include <llvm/ADT/SetVector.h>

#include "emulator/compiler/passes/prepare/address_flow.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::Value* is_in_window(Builder& builder, llvm::Value* address, std::uint64_t start) {
  return builder.CreateICmpULE(builder.CreateSub(address, builder.getInt64(start)),
                               builder.getInt64(UINT32_MAX));
}

class Recovery {
 public:
  explicit Recovery(Kernel& kernel) : kernel_(kernel), flow_(kernel), builder_(kernel.module->getContext()) {}

  void run() {
    for (llvm::Instruction* pointer : flow_.pointers()) {
      builder_.SetInsertPoint(pointer);
      const Twin twin = derive(*pointer);
      twins_[pointer] = twin;
    }
    for (const llvm::Instruction* pointer : flow_.pointers()) {
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) complete(*phi);
    }
    for (llvm::CallInst* call : calls_to(Primitive::Address, *kernel_.function)) lower_address(*call);
    erase_unused_integers();
    for (const Primitive primitive : {Primitive::Narrow, Primitive::Widen}) {
      for (llvm::CallInst* call : calls_to(primitive, *kernel_.function)) lower_conversion(primitive, *call);
    }
  }

 private:
  struct Twin {
    llvm::Value* start;
    llvm::Value* offset;  ///< As wide as the integer.
  };

  [[nodiscard]] Twin twin_of(llvm::Value* value) {
    const auto found = twins_.find(value);
    return found != twins_.end() ? found->second
                                 : Twin{llvm::Constant::getNullValue(builder_.getPtrTy()), value};
  }

  Twin derive(llvm::Instruction& pointer) {
    llvm::Type* type = pointer.getType();
    if (llvm::isa<llvm::PtrToIntInst>(pointer)) {
      return {builder_.CreateAddrSpaceCast(pointer.getOperand(0), builder_.getPtrTy()),
              llvm::Constant::getNullValue(type)};
    }
    if (llvm::isa<llvm::PHINode>(pointer))
      return {builder_.CreatePHI(builder_.getPtrTy(), 2), builder_.CreatePHI(type, 2)};
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&pointer)) {
      const Twin chosen = twin_of(select->getTrueValue());
      const Twin other = twin_of(select->getFalseValue());
      return {builder_.CreateSelect(select->getCondition(), chosen.start, other.start),
              builder_.CreateSelect(select->getCondition(), chosen.offset, other.offset)};
    }
    const unsigned source = flow_.facts_of(pointer.getOperand(0)).is_pointer() ? 0 : 1;
    const Twin twin = twin_of(pointer.getOperand(source));
    if (llvm::isa<llvm::CastInst>(pointer))
      return {twin.start, builder_.CreateSExtOrTrunc(twin.offset, type)};
    if (primitive_of(pointer) == Primitive::Narrow || primitive_of(pointer) == Primitive::Widen) return twin;
    // An object's address has no low bits set, so masks too do the same to the offset.
    llvm::Instruction* same = builder_.Insert(pointer.clone());
    same->setOperand(source, twin.offset);
    return {twin.start, same};
  }

  void complete(const llvm::PHINode& phi) {
    const Twin merged = twins_.at(&phi);
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      const Twin incoming = twin_of(phi.getIncomingValue(i));
      llvm::cast<llvm::PHINode>(merged.start)->addIncoming(incoming.start, phi.getIncomingBlock(i));
      llvm::cast<llvm::PHINode>(merged.offset)->addIncoming(incoming.offset, phi.getIncomingBlock(i));
    }
  }

  void lower_address(llvm::CallInst& call) {
    builder_.SetInsertPoint(&call);
    llvm::Value* address = call.getArgOperand(0);
    const AddressFacts facts = flow_.facts_of(address);
    const auto allowed = static_cast<unsigned>(constant_operand(call, 1));
    if (facts.is_pointer() && !facts.narrow && (facts.spaces & ~allowed) == 0) {
      const Twin twin = twins_.at(address);
      replace_and_erase(call, builder_.CreatePtrAdd(twin.start, twin.offset));
      return;
    }
    // A global access cannot reach into the window; without its upper half, the address is that of nothing.
    if ((allowed & (space_bit(Space::Local) | space_bit(Space::Private))) == 0) {
      address = builder_.CreateSelect(is_in_window(builder_, address, kWindow),
                                      builder_.CreateAnd(address, UINT32_MAX), address);
    }
    replace_and_erase(call, builder_.CreateIntToPtr(address, call.getType()));
  }

  /// An object whose address is never needed as a number does not escape.
  void erase_unused_integers() {
    llvm::SetVector<const llvm::Value*> needed;
    for (const llvm::Instruction* pointer : flow_.pointers()) {
      if (llvm::any_of(pointer->users(), [&](const llvm::User* user) { return !twins_.contains(user); }))
        needed.insert(pointer);
    }
    for (std::size_t next = 0; next < needed.size();) {
      for (const llvm::Value* operand : llvm::cast<llvm::User>(needed[next++])->operand_values()) {
        if (twins_.contains(operand)) needed.insert(operand);
      }
    }
    for (llvm::Instruction* pointer : flow_.pointers()) {
      if (!needed.contains(pointer))
        replace_and_erase(*pointer, llvm::Constant::getNullValue(pointer->getType()));
    }
  }

  void lower_conversion(Primitive primitive, llvm::CallInst& call) {
    builder_.SetInsertPoint(&call);
    llvm::Value* address = call.getArgOperand(0);
    replace_and_erase(call, primitive == Primitive::Narrow
                                ? builder_.CreateAnd(address, UINT32_MAX)
                                : builder_.CreateSelect(is_in_window(builder_, address, 0),
                                                        builder_.CreateOr(address, kWindow), address));
  }

  Kernel& kernel_;
  AddressFlow flow_;
  Builder builder_;
  llvm::DenseMap<const llvm::Value*, Twin> twins_;
};

}  // namespace

void recover_pointers(Kernel& kernel) { Recovery(kernel).run(); }

}  // namespace kernscope::core::emulator
