// Emits the marks of abi/touch_layer.hpp. Most accesses find theirs set, and then cost a load and a test.

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/ir/ssa_builder.hpp"
#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/common/value_flow.hpp"

namespace kernscope::core::emulator {
namespace {

bool has_system_scope(const llvm::CallInst* call) {
  const auto* scope = call != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(2)) : nullptr;
  return scope != nullptr && static_cast<Scope>(scope->getZExtValue()) == Scope::System;
}

class TouchMarker {
 public:
  TouchMarker(Kernel& kernel, const Pointers& pointers, Usage& wild)
      : kernel_(kernel),
        pointers_(pointers),
        wild_(wild),
        triggers_(calls_to(Primitive::LaunchOrder, LaunchOrder::Trigger, *kernel.function)) {
    result_.sites.resize(TouchLayer::kCount);
    if (!triggers_.empty()) dominators_.recalculate(*kernel.function);
  }

  TouchTables run(const std::vector<Access>& accesses) {
    const auto fences = calls_to(Primitive::Fence, *kernel_.function);
    result_.has_fences = !fences.empty();
    fences_host_ = llvm::any_of(fences, [&](const llvm::CallInst* fence) {
      return has_system_scope(fence) && !only_acquires(*fence, accesses);
    });
    for (const llvm::CallInst* copy : calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel_.function)) {
      const SourceLocation where = kernel_.tables.sites[kernel_.add_site(*copy)].where;
      enter({AccessKind::Write}, {where, AccessKind::Write}, pointers_.reach_of(copy->getArgOperand(1)));
      enter({AccessKind::Read}, {where, AccessKind::Read}, pointers_.reach_of(copy->getArgOperand(2)));
    }
    // All are described before the first changes the blocks.
    std::vector<std::pair<const Access*, TouchSite>> marked;
    for (const Access& access : accesses) {
      // A table that is compiled in has a constant address, and nothing can write it.
      if (is_marked(access.target.reach) && llvm::isa<llvm::Instruction>(access.host))
        marked.emplace_back(&access, site_of(access, accesses));
    }
    follow_waits();
    for (const auto& [access, site] : marked) mark(*access, site);
    if (has_waited_ != nullptr) promote(*kernel_.function, has_waited_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_buffer(std::uint32_t index) const {
    const ObjectInfo& object = kernel_.tables.objects[index];
    return object.space <= Space::Constant && (object.parameter || object.variable) &&
           !object.argument_offset;
  }

  [[nodiscard]] bool is_marked(const Reach& reach) const {
    return reach.anything ||
           (kernel_.specialisation.marking == Marking::All &&
            llvm::any_of(reach.objects, [&](std::uint32_t index) { return is_buffer(index); }));
  }

  /// After a poll, and with nothing yet to publish.
  [[nodiscard]] bool only_acquires(const llvm::CallInst& fence, const std::vector<Access>& accesses) const {
    const auto precedes = [&](const Access& access) {
      return is_marked(access.target.reach) && llvm::isPotentiallyReachable(access.instruction, &fence);
    };
    return llvm::any_of(accesses,
                        [&](const Access& access) { return access.traits.polls && precedes(access); }) &&
           llvm::none_of(accesses,
                         [&](const Access& access) { return writes(access.kind) && precedes(access); });
  }

  [[nodiscard]] bool follows_trigger(const Access& access) const {
    return llvm::any_of(triggers_, [&](const llvm::CallInst* call) {
      return dominators_.dominates(call, access.instruction);
    });
  }

  TouchSite site_of(const Access& access, const std::vector<Access>& accesses) {
    AccessKind kind = access.traits.kind_for(access.kind);
    if (access.traits.extent != Extent::Device) kind = writes(kind) ? AccessKind::Write : AccessKind::Read;
    if (const auto* order = llvm::dyn_cast_or_null<llvm::ConstantInt>(
            access.ordering != nullptr ? access.ordering->getArgOperand(0) : nullptr))
      result_.has_fences |= releases(static_cast<Order>(order->getZExtValue()));
    const auto writes_there = [&](const Access& other) {
      return writes(other.kind) && is_same_value(other.pointer, access.pointer);
    };
    const bool watches = !writes(kind) && (access.traits.is_volatile || access.traits.polls);
    return {kernel_.tables.sites[access.site].where,
            kind,
            access.traits.polls,
            access.instruction->isVolatile() || (access.traits.polls && !writes(kind)) ||
                has_system_scope(access.ordering) || (writes(kind) && fences_host_),
            follows_trigger(access),
            watches && llvm::any_of(accesses, writes_there)};
  }

  /// Returns the site's number in the layer.
  std::uint8_t enter(const TouchLayer& layer, const TouchSite& site, const Reach& reach) {
    const std::uint64_t bit = std::uint64_t{1} << layer.number();
    if (reach.anything) wild_.layers |= bit;
    for (const std::uint32_t index : reach.objects) kernel_.tables.objects[index].usage.layers |= bit;
    std::vector<TouchSite>& sites = result_.sites[layer.number()];
    const std::size_t index =
        std::min<std::size_t>(llvm::find(sites, site) - sites.begin(), kMostTouchSites - 1);
    if (index == sites.size()) sites.push_back(site);
    if (sites[index].where != site.where) sites[index].where = {};
    return static_cast<std::uint8_t>(index + 1);
  }

  /// A work-item has waited once it has done so itself, or has met others of its group after one of them has.
  void follow_waits() {
    const auto waits = calls_to(Primitive::LaunchOrder, LaunchOrder::Wait, *kernel_.function);
    result_.waits_for_launch = !waits.empty();
    if (waits.empty()) return;
    Builder& setup = kernel_.setup();
    has_waited_ = setup.CreateAlloca(setup.getInt32Ty());
    const auto groups_word = [&](Builder& builder) {
      return builder.CreatePtrAdd(kernel_.group_state(), builder.getInt64(offsetof(GroupState, has_waited)));
    };
    for (llvm::CallInst* wait : waits) {
      Builder builder(wait);
      builder.CreateStore(builder.getInt32(1), has_waited_);
      in(Memory::Control, builder.CreateStore(builder.getInt32(1), groups_word(builder)));
    }
    for (const Primitive meeting : {Primitive::Barrier, Primitive::WarpOp}) {
      for (llvm::CallInst* call : calls_to(meeting, *kernel_.function)) {
        Builder builder(call->getNextNode());
        builder.CreateStore(
            in(Memory::Control, builder.CreateLoad(builder.getInt32Ty(), groups_word(builder))), has_waited_);
      }
    }
  }

  void mark(const Access& access, const TouchSite& site) {
    const bool is_volatile = access.traits.is_volatile || site.polls || site.is_for_host;
    TouchLayer layer{site.kind, is_volatile ? TouchRole::Volatile : TouchRole::Plain,
                     access.usage().finest_shift};
    // Every build of a launch must number the sites alike, also one that leaves silenced races out.
    const std::uint8_t number = enter(layer, site, access.target.reach);
    const bool is_needless = !writes(access.kind) && (access.repeats || access.traits.is_ignored) &&
                             !kernel_.specialisation.ignored_races.contains(site.where);
    auto* before = llvm::cast<llvm::Instruction>(access.host);
    if (!is_needless) emit(access, layer, number, before);
    if (has_waited_ == nullptr) return;
    layer.role = TouchRole::Early;
    const std::uint8_t early_number = enter(layer, site, access.target.reach);
    if (is_needless) return;
    Builder builder(before);
    begin_rare_case(builder, builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), has_waited_)));
    emit(access, layer, early_number, &*builder.GetInsertPoint());
  }

  void emit(const Access& access, const TouchLayer& layer, std::uint8_t number, llvm::Instruction* before) {
    const std::optional<std::uint32_t> only = access.target.reach.only_object();
    for (const Access::Piece& piece : access.pieces()) {
      Builder builder(before);
      llvm::Value* offset = builder.CreateAdd(access.target.offset, builder.getInt64(piece.start));
      const auto* size = llvm::dyn_cast<llvm::ConstantInt>(piece.size);
      const std::uint64_t count = size != nullptr ? size->getZExtValue() >> layer.shift : 0;
      if (count == 0 || count > kMostInlineMarks) {
        call_runtime(builder, calls::mark_touch, access.target.descriptor, offset, piece.size,
                     builder.getInt32(layer.number()), builder.getInt32(number));
        continue;
      }
      // In the setup block it must be safe for a null argument too, so every object has a table.
      Builder& early = only ? kernel_.setup() : builder;
      llvm::Value* table =
          load_invariant(early, builder.getPtrTy(), access.target.descriptor, offsetof(Object, marks));
      llvm::Value* marks = load_invariant(early, builder.getPtrTy(), table, layer.number() * sizeof(void*));
      llvm::Value* granule = builder.CreateLShr(offset, layer.shift);
      llvm::Value* place = builder.CreatePtrAdd(marks, granule);
      llvm::Type* type = builder.getIntNTy(8 * count);
      const auto each = [&](std::uint8_t byte) {
        return builder.getInt(llvm::APInt::getSplat(8 * count, llvm::APInt(8, byte)));
      };
      // Memory that has no marks reads the table itself, and is passed over.
      llvm::Value* has_marks = only ? builder.getTrue() : builder.CreateIsNotNull(marks);
      llvm::Value* old =
          in(Memory::RaceCells,
             builder.CreateAlignedLoad(type, only ? place : builder.CreateSelect(has_marks, place, table),
                                       kUnaligned));
      llvm::Value* has_clear_byte =
          count == 1 ? builder.CreateIsNull(old)
                     : builder.CreateIsNotNull(builder.CreateAnd(
                           {builder.CreateSub(old, each(1)), builder.CreateNot(old), each(0x80)}));
      // It is no rare case, in which lanes would take turns.
      builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateAnd(has_clear_byte, has_marks),
                                                             before->getIterator(), false));
      in(Memory::RaceCells, builder.CreateAlignedStore(each(number), place, kUnaligned));
      llvm::Value* flag =
          builder.CreatePtrAdd(marks, builder.CreateNot(builder.CreateLShr(granule, kMarkChunkShift)));
      llvm::Value* is_clear =
          builder.CreateIsNull(in(Memory::RaceCells, builder.CreateLoad(builder.getInt8Ty(), flag)));
      begin_rare_case(builder, is_clear);
      in(Memory::RaceCells, builder.CreateStore(builder.getInt8(1), flag));
    }
  }

  Kernel& kernel_;
  const Pointers& pointers_;
  Usage& wild_;
  llvm::SmallVector<llvm::CallInst*> triggers_;
  bool fences_host_ = false;  ///< Then the kernel speaks to the host while it runs, by any of its writes.
  llvm::DominatorTree dominators_;
  llvm::AllocaInst* has_waited_ = nullptr;
  TouchTables result_;
};

}  // namespace

TouchTables mark_touches(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses,
                         Usage& wild) {
  return TouchMarker(kernel, pointers, wild).run(accesses);
}

}  // namespace kernscope::core::emulator
