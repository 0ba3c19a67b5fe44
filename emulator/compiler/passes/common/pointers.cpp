// A pointer is followed through address arithmetic, casts, selects and phis, so an index of any size is
// judged against the object that it started from. Only one that comes from memory or an integer is looked up
// by the id in its address.

#include "emulator/compiler/passes/common/pointers.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kernscope::core::emulator {
namespace {

constexpr std::size_t kMaxTrackedObjects = 16;

/// The window of a pointer that is in no member array.
constexpr std::int64_t kOpenStart = -(std::int64_t{1} << 61);
constexpr std::uint64_t kOpenSize = std::uint64_t{1} << 62;

/// The operands whose object the instruction's result shares; none if it makes a pointer of its own.
llvm::SmallVector<const llvm::Value*, 2> sources_of(const llvm::Instruction& pointer) {
  if (llvm::isa<llvm::PHINode>(pointer))
    return llvm::SmallVector<const llvm::Value*, 2>(pointer.operand_values());
  if (llvm::isa<llvm::SelectInst>(pointer)) return {pointer.getOperand(1), pointer.getOperand(2)};
  if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::BitCastInst, llvm::FreezeInst>(
          pointer) ||
      primitive_of(pointer) == Primitive::Member || primitive_of(pointer) == Primitive::Read) {
    return {pointer.getOperand(0)};
  }
  return {};
}

void merge(Reach& into, const Reach& other) {
  into.anything |= other.anything;
  into.in_member |= other.in_member;
  llvm::append_range(into.objects, other.objects);
  llvm::sort(into.objects);
  into.objects.erase(llvm::unique(into.objects), into.objects.end());
  into.anything |= into.objects.size() > kMaxTrackedObjects;
  if (into.anything) into.objects.clear();
}

bool is_accessed_through(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) return use.getOperandNo() == 0;
  return llvm::isa<llvm::LoadInst, llvm::MemIntrinsic>(user);
}

/// The run-time parts of a Target that vary for a pointer with this reach.
llvm::SmallVector<llvm::Value**, 5> varying_parts(Target& target, const Reach& reach) {
  llvm::SmallVector<llvm::Value**, 5> parts{&target.offset};
  if (!reach.only_object()) parts.push_back(&target.descriptor);
  if (reach.in_member) parts.append({&target.window.start, &target.window.size, &target.window.member});
  return parts;
}

Window open_window(Builder& builder) {
  return {builder.getInt64(kOpenStart), builder.getInt64(kOpenSize), builder.getInt32(0)};
}

}  // namespace

Pointers::Pointers(Kernel& kernel) : kernel_(kernel), escapes_(kernel.tables.objects.size()) {
  std::vector<llvm::Instruction*> pointers;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(kernel.function)) {
    for (llvm::Instruction& instruction : *block) {
      const bool is_host_pointer =
          block->isEntryBlock() && primitive_of(instruction) != Primitive::Object &&
          (instruction.getNumOperands() == 0 || !targets_.contains(instruction.getOperand(0)));
      if (!instruction.getType()->isPointerTy() || is_host_pointer) continue;
      pointers.push_back(&instruction);
      targets_.try_emplace(&instruction);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const llvm::Instruction* pointer : pointers) {
      Reach reach = derive_reach(*pointer);
      changed |= reach != std::exchange(targets_[pointer].reach, reach);
    }
  }
  for (const llvm::Instruction* pointer : pointers) note_escapes(*pointer);
  for (llvm::Instruction* pointer : pointers) {
    Target target = derive_target(*pointer);
    target.reach = reach_of(pointer);
    if (const auto object = target.reach.only_object()) target.descriptor = kernel.descriptor(*object);
    targets_[pointer] = std::move(target);
  }
  for (const llvm::Instruction* pointer : pointers) {
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) complete_phi(*phi);
  }
  for (llvm::CallInst* query : calls_to(Primitive::SpaceOf, *kernel.function)) {
    llvm::Value* descriptor = target_of(query->getArgOperand(0)).descriptor;
    Builder builder(query);
    llvm::Value* space = load_invariant(builder, builder.getInt8Ty(), descriptor, offsetof(Object, space));
    replace_and_erase(*query, builder.CreateZExt(space, query->getType()));
  }
}

Reach Pointers::reach_of(const llvm::Value* pointer) const {
  if (const auto found = targets_.find(pointer); found != targets_.end()) return found->second.reach;
  return llvm::isa<llvm::ConstantPointerNull>(pointer) ? Reach{.objects = {0}} : Reach{.anything = true};
}

Reach Pointers::derive_reach(const llvm::Instruction& pointer) const {
  const auto primitive = primitive_of(pointer);
  if (primitive == Primitive::Object) {
    return {
        .objects = {static_cast<std::uint32_t>(constant_operand(llvm::cast<llvm::CallInst>(pointer), 0))}};
  }
  if (primitive == Primitive::Undefined) return {.objects = {0}};
  const auto sources = sources_of(pointer);
  Reach reach{.anything = sources.empty(), .in_member = primitive == Primitive::Member};
  for (const llvm::Value* source : sources) merge(reach, reach_of(source));
  return reach;
}

void Pointers::note_escapes(const llvm::Instruction& pointer) {
  const auto object = reach_of(&pointer).only_object();
  if (!object) return;
  for (const llvm::Use& use : pointer.uses()) {
    const bool stays_known =
        use.getUser()->getType()->isPointerTy() && reach_of(use.getUser()).only_object() == object;
    if (!stays_known && !is_accessed_through(use) && !llvm::isa<llvm::ICmpInst>(use.getUser()))
      escapes_[*object] = true;
  }
}

Target Pointers::target_of(llvm::Value* pointer) const {
  if (const auto found = targets_.find(pointer); found != targets_.end()) return found->second;
  if (!llvm::isa<llvm::ConstantPointerNull>(pointer)) return look_up(kernel_.setup(), pointer);
  llvm::Value* nothing = kernel_.descriptor(0);
  return {reach_of(pointer), nothing, kernel_.setup().getInt64(0), open_window(kernel_.setup())};
}

Target Pointers::look_up(Builder& builder, llvm::Value* pointer) const {
  llvm::Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  llvm::Value* descriptor =
      call_runtime(builder, kernel_.tables.uses_heap ? calls::find_object_with_heap : calls::find_object,
                   kernel_.group_state(), address);
  llvm::Value* start = load_invariant(builder, builder.getInt64Ty(), descriptor, offsetof(Object, address));
  return {{.anything = true}, descriptor, builder.CreateSub(address, start), open_window(builder)};
}

Target Pointers::enter_member(Builder& builder, const llvm::CallInst& call) const {
  Target target = target_of(call.getArgOperand(0));
  const Window outer = target.window;
  const Member& member = kernel_.tables.members.at(constant_operand(call, 1));
  // An open-ended array ends where the array around it does, if there is one.
  Window inner{target.offset, builder.getInt64(member.size.value_or(kOpenSize)), call.getArgOperand(1)};
  if (!target.reach.in_member) {
    target.window = inner;
    return target;
  }
  llvm::Value* position = builder.CreateSub(target.offset, outer.start);
  llvm::Value* room = builder.CreateSub(outer.size, position);
  inner.size = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, inner.size, room);
  // If the outer index was already wrong, the outer array keeps the blame.
  llvm::Value* inside = builder.CreateICmpULT(position, outer.size);
  target.window = {builder.CreateSelect(inside, inner.start, outer.start),
                   builder.CreateSelect(inside, inner.size, outer.size),
                   builder.CreateSelect(inside, inner.member, outer.member)};
  return target;
}

Target Pointers::derive_target(llvm::Instruction& pointer) {
  const Reach reach = reach_of(&pointer);
  const bool is_phi = llvm::isa<llvm::PHINode>(pointer);
  Builder builder(is_phi ? &pointer : pointer.getNextNode());
  Target target{reach, llvm::Constant::getNullValue(builder.getPtrTy()), builder.getInt64(0),
                open_window(builder)};
  if (primitive_of(pointer) == Primitive::Object || primitive_of(pointer) == Primitive::Undefined)
    return target;
  if (primitive_of(pointer) == Primitive::Member)
    return enter_member(builder, llvm::cast<llvm::CallInst>(pointer));
  if (sources_of(pointer).empty()) return look_up(builder, &pointer);
  if (is_phi) {
    for (llvm::Value** part : varying_parts(target, reach)) *part = builder.CreatePHI((*part)->getType(), 2);
  } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&pointer)) {
    target = target_of(select->getTrueValue());
    Target other = target_of(select->getFalseValue());
    for (const auto [part, other_part] :
         llvm::zip(varying_parts(target, reach), varying_parts(other, reach))) {
      *part = builder.CreateSelect(select->getCondition(), *part, *other_part);
    }
  } else {
    target = target_of(pointer.getOperand(0));
    if (llvm::isa<llvm::GetElementPtrInst>(pointer)) {
      llvm::Value* step = llvm::emitGEPOffset(&builder, kernel_.data_layout(), &pointer, true);
      target.offset = builder.CreateAdd(target.offset, step);
    }
  }
  return target;
}

void Pointers::complete_phi(const llvm::PHINode& phi) const {
  Target merged = targets_.at(&phi);
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    Target incoming = target_of(phi.getIncomingValue(i));
    for (const auto [part, value] :
         llvm::zip(varying_parts(merged, merged.reach), varying_parts(incoming, merged.reach))) {
      llvm::cast<llvm::PHINode>(*part)->addIncoming(*value, phi.getIncomingBlock(i));
    }
  }
}

}  // namespace kernscope::core::emulator
