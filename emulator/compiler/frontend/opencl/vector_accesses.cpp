#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/frontend/opencl/steps.hpp"
#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

constexpr unsigned kMaxComponents = 16;

std::uint64_t all_components(const llvm::Value& vector) {
  return (std::uint64_t{1} << component_count(vector.getType())) - 1;
}

/// The components of `vector` that its users look at.
std::uint64_t used_components(const llvm::Value& vector) {
  const auto width = static_cast<int>(component_count(vector.getType()));
  std::uint64_t used = 0;
  for (const llvm::Use& use : vector.uses()) {
    const auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(use.getUser());
    const auto* index =
        extract != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand()) : nullptr;
    const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(use.getUser());
    if (index != nullptr && index->getValue().ult(width)) {
      used |= std::uint64_t{1} << index->getZExtValue();
    } else if (shuffle != nullptr && component_count(shuffle->getType()) <= kMaxComponents) {
      const std::uint64_t wanted = used_components(*shuffle);
      for (const auto [component, source] : llvm::enumerate(shuffle->getShuffleMask())) {
        const int own = source - static_cast<int>(use.getOperandNo()) * width;
        if (own >= 0 && own < width && (wanted >> component & 1) != 0) used |= std::uint64_t{1} << own;
      }
    } else {
      return all_components(vector);
    }
  }
  return used;
}

/// The components that `store` changes. Removes the load that only carried the others over.
std::uint64_t changed_components(llvm::StoreInst& store) {
  auto* merge = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  const std::uint64_t all = all_components(*store.getValueOperand());
  const auto* constant = llvm::dyn_cast<llvm::ConstantVector>(store.getValueOperand());
  if (constant != nullptr && all == 0b1111 && llvm::isa<llvm::UndefValue>(constant->getOperand(3)))
    return 0b111;
  if (!llvm::isa_and_nonnull<llvm::InsertElementInst, llvm::ShuffleVectorInst>(merge)) return all;
  auto* old = llvm::dyn_cast<llvm::LoadInst>(merge->getOperand(0));
  const bool updates = old != nullptr && old->hasOneUse() && old->getType() == merge->getType() &&
                       old->getPointerOperand() == store.getPointerOperand();
  std::uint64_t changed = 0;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(merge)) {
    const llvm::ArrayRef<int> mask = shuffle->getShuffleMask();
    if (component_count(shuffle->getOperand(0)->getType()) == 3 &&
        llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)) && mask.equals({0, 1, 2, 3})) {
      return 0b111;
    }
    if (!updates || llvm::isa<llvm::UndefValue>(shuffle->getOperand(1))) return all;
    for (const auto [component, source] : llvm::enumerate(mask)) {
      if (std::cmp_not_equal(source, component)) changed |= std::uint64_t{1} << component;
    }
  } else {
    const auto* index = llvm::dyn_cast<llvm::ConstantInt>(merge->getOperand(2));
    if (!updates || index == nullptr || index->getValue().uge(component_count(merge->getType()))) return all;
    changed = std::uint64_t{1} << index->getZExtValue();
  }
  replace_and_erase(*old, llvm::Constant::getNullValue(old->getType()));
  return changed;
}

bool is_private(const llvm::Value* pointer) {
  return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
}

bool has_components(const llvm::Type* type) {
  return type->isVectorTy() && component_count(type) <= kMaxComponents &&
         type->getScalarSizeInBits() % 8 == 0;
}

/// `use` takes or replaces, by a variable index, one component of the `components` that `load` brings.
void access_one_component(llvm::LoadInst& load, llvm::Instruction& use, std::uint64_t components,
                          std::vector<Member>& members) {
  const bool writes = llvm::isa<llvm::InsertElementInst>(use);
  llvm::Type* component = load.getType()->getScalarType();
  const std::uint64_t size = component->getScalarSizeInBits() / 8;
  Builder builder(writes ? use.user_back() : &use);
  llvm::Value* start =
      call_primitive(builder, Primitive::Member, {load.getPointerOperand(), builder.getInt32(members.size())},
                     load.getPointerOperandType());
  members.push_back({{"vector", "component", size, {components}}, size * components});
  llvm::Value* address = builder.CreateGEP(component, start, use.getOperand(use.getNumOperands() - 1));
  const llvm::Align alignment = llvm::commonAlignment(load.getAlign(), size);
  if (writes) {
    replace_and_erase(*use.user_back(),
                      builder.CreateAlignedStore(use.getOperand(1), address, alignment, load.isVolatile()));
    use.eraseFromParent();
  } else {
    replace_and_erase(use, builder.CreateAlignedLoad(component, address, alignment, load.isVolatile()));
  }
}

}  // namespace

void narrow_vector_accesses(llvm::Function& function) {
  // A store erases only loads that come before it.
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      // A private vector is stored whole, so that it can live in a register.
      if (is_private(store->getPointerOperand()) || !has_components(store->getValueOperand()->getType()))
        continue;
      if (const auto components = changed_components(*store);
          components != all_components(*store->getValueOperand()))
        set_components(*store, components);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      if (!has_components(load->getType())) continue;
      const std::uint64_t components = used_components(*load);
      // `p->wzyx = v` loads the old vector and never looks at it.
      if (load->use_empty()) {
        load->eraseFromParent();
      } else if (components != all_components(*load)) {
        set_components(*load, components);
      }
    }
  }
}

void index_components_directly(llvm::Function& function, std::vector<Member>& members) {
  const auto reads_vector = [](const llvm::LoadInst& load) {
    return has_components(load.getType()) && load.hasOneUse() && !is_private(load.getPointerOperand());
  };
  for (llvm::LoadInst* load : find_all<llvm::LoadInst>(function, reads_vector)) {
    // A 3-vector is read as 4 components and then cut down.
    auto* cut = llvm::dyn_cast<llvm::ShuffleVectorInst>(load->user_back());
    llvm::Instruction* vector = load;
    if (cut != nullptr && cut->hasOneUse() && cut->isIdentityWithExtract()) vector = cut;
    llvm::Instruction* use = vector->user_back();
    const bool writes = llvm::isa<llvm::InsertElementInst>(use) && vector == load && use->hasOneUse() &&
                        only_carries_over(*load);
    if (!writes && !llvm::isa<llvm::ExtractElementInst>(use)) continue;
    if (llvm::isa<llvm::Constant>(use->getOperand(use->getNumOperands() - 1))) continue;
    access_one_component(*load, *use, component_count(vector->getType()), members);
    if (vector != load) vector->eraseFromParent();
    load->eraseFromParent();
  }
}

}  // namespace kernscope::core::emulator::opencl
