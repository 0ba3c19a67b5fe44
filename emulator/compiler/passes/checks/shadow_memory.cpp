#include "emulator/compiler/passes/checks/shadow_memory.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>
#include <numeric>

#include "emulator/compiler/passes/checks/defined_copies.hpp"
#include "emulator/compiler/passes/checks/shadow_rules.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kLargestInspectedCopy = 128;

/// `bits`, with the components that the instruction does not stand for cleared.
llvm::Value* in_used_components(Builder& builder, const llvm::Instruction& access, llvm::Value* bits) {
  const std::uint64_t components = components_of(access);
  if (components == 0) return bits;
  llvm::SmallVector<llvm::Constant*> used;
  for (unsigned component = 0; component < component_count(bits->getType()); ++component)
    used.push_back(builder.getInt1((components >> component & 1) != 0));
  return builder.CreateAnd(bits, shadow_if(builder, llvm::ConstantVector::get(used), bits->getType()));
}

llvm::Value* first_set_byte(Builder& builder, llvm::Value* bits) {
  if (!bits->getType()->isVectorTy()) return builder.getInt64(0);
  llvm::Value* components = builder.CreateBitCast(builder.CreateIsNotNull(bits),
                                                  builder.getIntNTy(component_count(bits->getType())));
  llvm::Value* component =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, components, builder.getFalse());
  return builder.CreateMul(builder.CreateZExtOrTrunc(component, builder.getInt64Ty()),
                           builder.getInt64(bits->getType()->getScalarSizeInBits() / 8));
}

}  // namespace

Shadow defined_shadow(llvm::Type* type) {
  return {llvm::Constant::getNullValue(shadow_type(type)),
          llvm::ConstantInt::get(llvm::Type::getInt32Ty(type->getContext()), 0)};
}

void report_if_undefined(const Kernel& kernel, Builder& builder, const Shadow& shadow, std::uint32_t site,
                         BadUse use) {
  llvm::Value* undefined = any_bit(builder, shadow.bits);
  if (undefined == builder.getFalse()) return;
  in_rare_case(builder, undefined, [&] {
    return kernel.call_at_site(builder, calls::use_undefined, site, operand(builder, use), shadow.origin);
  });
}

bool ShadowMemory::doubt(std::uint32_t object) {
  const bool was_defined = is_defined_variable_[object];
  is_defined_variable_[object] = false;
  return was_defined;
}

bool ShadowMemory::is_always_defined(std::uint32_t index) const {
  if (is_defined_variable_[index]) return true;
  const ObjectInfo& object = kernel_.tables.objects[index];
  if (object.space == Space::Local || object.space == Space::Private || object.usage.copied_into)
    return false;
  // An output is compiled the same whether or not it is written yet, so a repeated launch can use the same
  // code.
  if (object.parameter)
    return object.usage.read && kernel_.specialisation.arguments[*object.parameter].defined;
  // An earlier launch may have copied never-written bytes into a program's variable.
  return !object.variable || object.space == Space::Constant;
}

bool ShadowMemory::needs_no_update(const Access& access) const {
  if (!kernel_.specialisation.uninit) return true;
  const Reach& reach = access.target.reach;
  return !reach.anything && llvm::all_of(reach.objects, [&](std::uint32_t object) {
    return object == 0 || is_always_defined(object);
  });
}

bool ShadowMemory::may_find_undefined(const Access& access) const {
  return reads(access.kind) && !needs_no_update(access);
}

llvm::Value* ShadowMemory::lacks_bits(Builder& builder, const Target& target) {
  llvm::Value* global = is_in_global_memory(kernel_, builder, target);
  if (global == builder.getFalse()) return global;
  return builder.CreateAnd(
      builder.CreateIsNull(object_field(kernel_, builder, target, offsetof(Object, defined))), global);
}

llvm::Value* ShadowMemory::address(Builder& builder, const Access& access) {
  const Target& target = access.target;
  const auto object = target.reach.only_object();
  llvm::Value* start = object ? kernel_.object_shadows[*object] : nullptr;
  if (start == nullptr) start = host_address(kernel_, builder, target, offsetof(Object, defined));
  return builder.CreatePtrAdd(start, target.offset);
}

void ShadowMemory::skip_if_lacking_bits(Builder& builder, const Target& target) {
  llvm::Value* lacking = lacks_bits(builder, target);
  if (lacking == builder.getFalse()) return;
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateNot(lacking), builder.GetInsertPoint(), false));
}

llvm::Value* ShadowMemory::unwritten_bits(Builder& builder, const Access& access, llvm::Type* type) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::Instruction* next = &*builder.GetInsertPoint();
  skip_if_lacking_bits(builder, access.target);
  llvm::Value* bits = inverted(
      builder,
      in(Memory::Definedness, builder.CreateAlignedLoad(type, address(builder, access), kUnaligned)));
  llvm::BasicBlock* loaded = builder.GetInsertBlock();
  if (loaded == before) return bits;
  builder.SetInsertPoint(next);
  llvm::PHINode* merged = builder.CreatePHI(type, 2);
  merged->addIncoming(llvm::Constant::getNullValue(type), before);
  merged->addIncoming(bits, loaded);
  return merged;
}

Shadow ShadowMemory::load(Builder& builder, const Access& access, llvm::Type* type) {
  Shadow shadow = defined_shadow(type);
  if (needs_no_update(access)) return shadow;
  shadow.bits = unwritten_bits(builder, access, shadow.bits->getType());
  shadow.bits = in_used_components(builder, *access.instruction, shadow.bits);
  if (access.only_carries_over) return shadow;
  shadow.origin = in_rare_case(builder, any_bit(builder, shadow.bits), [&] {
    llvm::Value* size = type->isVectorTy() ? builder.getInt64(type->getScalarSizeInBits() / 8) : access.size;
    llvm::Value* offset = builder.CreateAdd(access.target.offset, first_set_byte(builder, shadow.bits));
    return kernel_.call_at_site(builder, calls::read_undefined, access.site, access.target.descriptor, offset,
                                size);
  });
  return shadow;
}

void ShadowMemory::store(Builder& builder, const Access& access, const Shadow& value, BadUse use) {
  llvm::Type* type = value.bits->getType();
  llvm::Value* nothing = llvm::Constant::getNullValue(type);
  llvm::Value* bits = in_used_components(builder, *access.instruction, value.bits);
  if (access.is_assumed_defined) refute_assumption_if(builder, any_bit(builder, bits));
  const bool is_small_copy = role_of(*access.instruction) == StoreRole::SmallCopy;
  llvm::Value* escapes = is_copy(*access.instruction) && !is_small_copy
                             ? builder.getFalse()
                             : is_in_global_memory(kernel_, builder, access.target);
  if (is_small_copy && escapes != builder.getFalse())
    escapes = builder.CreateAnd(builder.CreateNot(any_bit(builder, inverted(builder, bits))), escapes);
  const auto choose = [&](llvm::Value* if_escapes, llvm::Value* otherwise) {
    if (llvm::isa<llvm::Constant>(escapes)) return escapes == builder.getTrue() ? if_escapes : otherwise;
    return builder.CreateSelect(escapes, if_escapes, otherwise);
  };
  report_if_undefined(kernel_, builder, {choose(bits, nothing), value.origin}, access.site, use);
  if (needs_no_update(access)) return;

  llvm::Instruction* next = &*builder.GetInsertPoint();
  skip_if_lacking_bits(builder, access.target);
  llvm::Value* stored = inverted(builder, choose(nothing, bits));
  llvm::Value* start = address(builder, access);
  if (components_of(*access.instruction) == 0) {
    in(Memory::Definedness, builder.CreateAlignedStore(stored, start, kUnaligned));
  }
  for (std::uint64_t components = components_of(*access.instruction); components != 0;
       components &= components - 1) {
    const unsigned component = std::countr_zero(components);
    llvm::Value* at = builder.CreateConstGEP1_32(type->getScalarType(), start, component);
    in(Memory::Definedness,
       builder.CreateAlignedStore(builder.CreateExtractElement(stored, component), at, kUnaligned));
  }
  builder.SetInsertPoint(next);
  if (escapes == builder.getTrue() || value.origin == builder.getInt32(0)) return;
  in_rare_case(builder, builder.CreateIsNotNull(value.origin), [&] {
    return call_runtime(builder, calls::store_undefined, kernel_.group_state(), kernel_.item(),
                        access.target.descriptor, access.target.offset, access.size, value.origin);
  });
}

// The runtime gives bits to every buffer that is `copied_into`.
void ShadowMemory::fill(Builder& builder, const Access& access) {
  if (needs_no_update(access)) return;
  if (access.is_assumed_defined) skip_if_lacking_bits(builder, access.target);
  in(Memory::Definedness,
     builder.CreateMemSet(address(builder, access), builder.getInt8(0xff), access.size, kUnaligned));
}

llvm::Value* ShadowMemory::may_be_undefined(Builder& builder, const Access& source) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(source.size);
  if (size == nullptr || size->getZExtValue() - 1 >= kLargestInspectedCopy) return builder.getTrue();
  // Lanes need a vector for each element.
  const std::uint64_t word = std::gcd(size->getZExtValue(), sizeof(std::uint32_t));
  llvm::Type* words = llvm::FixedVectorType::get(builder.getIntNTy(8 * word), size->getZExtValue() / word);
  llvm::Value* bits =
      in(Memory::Definedness, builder.CreateAlignedLoad(words, address(builder, source), kUnaligned));
  return any_bit(builder, builder.CreateNot(bits));
}

void ShadowMemory::copy(Builder& builder, const Access& destination, const Access& source) {
  if (destination.is_assumed_defined && !needs_no_update(source))
    refute_assumption_if(builder, may_be_undefined(builder, source));
  if (needs_no_update(destination)) return;
  if (needs_no_update(source) || destination.is_assumed_defined) {
    fill(builder, destination);
    return;
  }
  if (llvm::Value* lacking = lacks_bits(builder, source.target); lacking != builder.getFalse()) {
    llvm::Instruction* without_bits = nullptr;
    llvm::Instruction* with_bits = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(lacking, builder.GetInsertPoint(), &without_bits, &with_bits);
    builder.SetInsertPoint(without_bits);
    fill(builder, destination);
    builder.SetInsertPoint(with_bits);
  }
  llvm::Value* from = address(builder, source);
  llvm::Value* has_undefined = may_be_undefined(builder, source);
  in(Memory::Definedness,
     builder.CreateMemMove(address(builder, destination), kUnaligned, from, kUnaligned, source.size));
  if (is_in_global_memory(kernel_, builder, destination.target) == builder.getTrue()) return;
  begin_rare_case(builder, has_undefined);
  kernel_.call_at_site(builder, calls::copy_undefined, source.site, destination.target.descriptor,
                       destination.target.offset, source.target.descriptor, source.target.offset,
                       source.size);
}

}  // namespace kernscope::core::emulator
