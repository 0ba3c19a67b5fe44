// Every value that may hold never-written bits gets a Shadow beside it. Most cannot, and get no code at all.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/debug_marks.hpp"
#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/checks/shadow_memory.hpp"
#include "emulator/compiler/passes/checks/shadow_rules.hpp"

namespace kernscope::core::emulator {
namespace {

/// Whether it computes a result from one value of each work-item.
bool combines_values(const llvm::CallInst& collective) {
  return enum_operand<GroupOp>(collective, 0) > GroupOp::Wait;
}

class Tracker {
 public:
  Tracker(Kernel& kernel, const std::vector<llvm::Instruction*>& instructions,
          const std::vector<Access>& accesses, std::vector<bool> written_variables)
      : kernel_(kernel),
        memory_(kernel, std::move(written_variables)),
        reads_of_(kernel.tables.objects.size()),
        builder_(kernel.module->getContext()) {
    instructions_.insert_range(instructions);
    for (const Access& access : accesses) {
      accesses_.try_emplace(access.instruction, &access);
      if (reads(access.kind)) reads_of_[access.target.reach.only_object().value_or(0)].push_back(&access);
    }
  }

  void run() {
    find_doubtful_values();
    for (llvm::Instruction* instruction : instructions_) visit(*instruction);
    for (llvm::Instruction* instruction : instructions_) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction); phi != nullptr && doubtful_.contains(phi))
        complete(*phi);
    }
  }

 private:
  /// Where the write may store never-written bits.
  void doubt_target(const Access& write) {
    const auto object = write.target.reach.only_object();
    if (object && writes(write.kind) && memory_.doubt(*object))
      llvm::append_range(doubtful_reads_, reads_of_[*object]);
  }

  void follow(const llvm::Value& value) {
    for (const llvm::Use& use : value.uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (const Access* access = accesses_.lookup(user)) {
        doubt_target(*access);
      } else if (instructions_.contains(user) && !user->getType()->isVoidTy()) {
        doubtful_.insert(user);
      }
    }
  }

  void find_doubtful_values() {
    for (const llvm::Instruction* instruction : instructions_) {
      // A shuffle can make an undefined value, and any warp collective can pass on another thread's.
      if (primitive_of(*instruction) == Primitive::Undefined ||
          primitive_of(*instruction) == Primitive::WarpOp)
        doubtful_.insert(instruction);
    }
    for (const auto& reads : reads_of_) {
      llvm::copy_if(reads, std::back_inserter(doubtful_reads_),
                    [&](const Access* read) { return memory_.may_find_undefined(*read); });
    }
    for (std::size_t next = 0; next < doubtful_.size() || !doubtful_reads_.empty();) {
      if (doubtful_reads_.empty()) {
        follow(*doubtful_[next++]);
        continue;
      }
      const Access& read = *doubtful_reads_.pop_back_val();
      if (llvm::isa<llvm::MemTransferInst>(read.instruction)) {
        doubt_target(*accesses_.at(read.instruction));
      } else {
        doubtful_.insert(read.instruction);
        doubtful_.insert(read.result);
      }
    }
  }

  [[nodiscard]] Shadow shadow_of(const llvm::Value* value) const {
    const auto found = shadows_.find(value);
    return found != shadows_.end() ? found->second : defined_shadow(value->getType());
  }

  llvm::Value* earlier(llvm::Value* origin, llvm::Value* other) {
    if (origin == builder_.getInt32(0)) return other;
    return other == builder_.getInt32(0)
               ? origin
               : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, origin, other);
  }

  llvm::Value* only_if_undefined(llvm::Value* bits, llvm::Value* origin) {
    return builder_.CreateSelect(any_bit(builder_, bits), origin, builder_.getInt32(0));
  }

  void check(llvm::Instruction& user, const llvm::Value* value, BadUse use) {
    if (!doubtful_.contains(value)) return;
    builder_.SetInsertPoint(&user);
    // A loop's branch stands at its keyword, so a condition speaks for itself if it can.
    const llvm::Instruction* condition =
        use == BadUse::Branch ? llvm::dyn_cast<llvm::CmpInst>(value) : nullptr;
    const auto is_used = [&](const llvm::User* other) { return other != &user && !only_feeds_home(*other); };
    const bool is_own =
        condition != nullptr && llvm::none_of(condition->users(), is_used) && condition->getDebugLoc();
    report_if_undefined(kernel_, builder_, shadow_of(value), kernel_.add_site(is_own ? *condition : user),
                        use);
  }

  void visit(llvm::Instruction& instruction) {
    if (const Access* access = accesses_.lookup(&instruction)) {
      visit_access(*access);
    } else if (instruction.isTerminator()) {
      if (instruction.getNumSuccessors() > 1 && !is_check(instruction))
        check(instruction, instruction.getOperand(0), BadUse::Branch);
    } else if (primitive_of(instruction) == Primitive::GroupOp) {
      visit_collective(llvm::cast<llvm::CallInst>(instruction));
    } else if (primitive_of(instruction) == Primitive::WarpOp) {
      visit_warp_op(llvm::cast<llvm::CallInst>(instruction));
    } else if (primitive_of(instruction) == Primitive::Assign) {
      if (doubtful_.contains(instruction.getOperand(2)))
        instruction.setOperand(3, shadow_of(instruction.getOperand(2)).bits);
    } else if (primitive_of(instruction) == Primitive::Service) {
      for (const llvm::Value* operand : instruction.operand_values())
        check(instruction, operand, BadUse::Address);
    } else if (primitive_of(instruction) == Primitive::Print) {
      for (const llvm::Value* operand : instruction.operand_values())
        check(instruction, operand, BadUse::Print);
    } else if (doubtful_.contains(&instruction)) {
      builder_.SetInsertPoint(&instruction);
      const Shadow shadow = derive(instruction);
      shadows_[&instruction] = shadow;
    }
  }

  Shadow derive(llvm::Instruction& instruction) {
    llvm::Type* type = shadow_type(instruction.getType());
    if (llvm::isa<llvm::PHINode>(instruction))
      return {builder_.CreatePHI(type, 2), builder_.CreatePHI(builder_.getInt32Ty(), 2)};
    if (const auto primitive = primitive_of(instruction))
      return derive_primitive(*primitive, llvm::cast<llvm::CallInst>(instruction));
    const DerivedShadow derived =
        derive_shadow(builder_, instruction, [this](llvm::Value* value) { return shadow_of(value).bits; });
    llvm::Value* origin = builder_.getInt32(0);
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
        select != nullptr && !select->getCondition()->getType()->isVectorTy()) {
      origin = builder_.CreateSelect(select->getCondition(), shadow_of(select->getTrueValue()).origin,
                                     shadow_of(select->getFalseValue()).origin);
      return {derived.bits, earlier(origin, shadow_of(select->getCondition()).origin)};
    }
    for (const llvm::Value* operand : instruction.operand_values()) {
      if (doubtful_.contains(operand)) origin = earlier(origin, shadow_of(operand).origin);
    }
    return {derived.bits, derived.may_clear ? only_if_undefined(derived.bits, origin) : origin};
  }

  Shadow derive_primitive(Primitive primitive, const llvm::CallInst& call) {
    if (primitive == Primitive::Undefined)
      return {shadow_if(builder_, builder_.getTrue(), shadow_type(call.getType())), builder_.getInt32(0)};
    if (primitive != Primitive::Read && primitive != Primitive::Member) return defined_shadow(call.getType());
    const Shadow shadow = shadow_of(call.getArgOperand(0));
    if (primitive == Primitive::Member) return shadow;
    // Bits without an origin are the variable's own.
    llvm::Value* own =
        only_if_undefined(shadow.bits, builder_.getInt32(kFirstScalarOrigin + constant_operand(call, 1)));
    return {shadow.bits, builder_.CreateSelect(builder_.CreateIsNull(shadow.origin), own, shadow.origin)};
  }

  void complete(const llvm::PHINode& phi) const {
    const Shadow merged = shadow_of(&phi);
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      const Shadow incoming = shadow_of(phi.getIncomingValue(i));
      llvm::cast<llvm::PHINode>(merged.bits)->addIncoming(incoming.bits, phi.getIncomingBlock(i));
      llvm::cast<llvm::PHINode>(merged.origin)->addIncoming(incoming.origin, phi.getIncomingBlock(i));
    }
  }

  void visit_collective(llvm::CallInst& call) {
    const bool combines = combines_values(call);
    const unsigned event = enum_operand<GroupOp>(call, 0) == GroupOp::Wait ? 1 : 7;
    for (unsigned i = combines ? 2 : 1; i < call.arg_size(); ++i)
      check(call, call.getArgOperand(i), i == event ? BadUse::Event : BadUse::Address);
    if (!combines || !doubtful_.contains(call.getArgOperand(1))) return;
    const Shadow value = shadow_of(call.getArgOperand(1));
    builder_.SetInsertPoint(&call);
    llvm::Value* origin =
        only_if_undefined(value.bits, earlier(value.origin, builder_.getInt32(kUnknownOrigin)));
    in(Memory::Control, builder_.CreateStore(builder_.CreateZExt(origin, builder_.getInt64Ty()),
                                             kernel_.operand_slot(builder_, kOriginOperand)));
    builder_.SetInsertPoint(call.getNextNode());
    origin = in(Memory::Control,
                builder_.CreateLoad(builder_.getInt32Ty(), kernel_.operand_slot(builder_, kOriginOperand)));
    shadows_[&call] = {shadow_if(builder_, builder_.CreateIsNotNull(origin), call.getType()), origin};
  }

  void visit_warp_op(llvm::CallInst& call) {
    check(call, call.getArgOperand(kWarpMask), BadUse::Mask);
    if (is_barrier(enum_operand<WarpOp>(call, 0)))
      check(call, call.getArgOperand(kFirstWarpWord), BadUse::Mask);
    Shadow result = defined_shadow(call.getType());
    const auto outputs = static_cast<std::uint32_t>(call.getType()->getArrayNumElements());
    builder_.SetInsertPoint(&call);
    for (unsigned i = kFirstWarpWord; outputs != 0 && i < call.arg_size(); ++i) {
      const Shadow word = shadow_of(call.getArgOperand(i));
      kernel_.give_word(builder_, unwritten_row(input_row(i - kFirstWarpWord)), word.bits);
      result.origin = earlier(result.origin, word.origin);
    }
    if (outputs == 0) return;
    kernel_.give_word(builder_, kInputOriginRow, result.origin);
    builder_.SetInsertPoint(call.getNextNode());
    for (std::uint32_t word = 0; word < outputs; ++word) {
      result.bits = builder_.CreateInsertValue(
          result.bits, kernel_.take_word(builder_, unwritten_row(output_row(word))), word);
    }
    shadows_[&call] = {result.bits, kernel_.take_word(builder_, kOutputOriginRow)};
  }

  /// An address made of garbage is the finding, whether or not it happens to be in bounds.
  void check_address(const Access& access) {
    if (!doubtful_.contains(access.pointer)) return;
    const Shadow address = shadow_of(access.pointer);
    builder_.SetInsertPoint(access.instruction);
    report_if_undefined(kernel_, builder_, address, access.site, BadUse::Address);
    if (access.refused == nullptr) return;
    llvm::Instruction* report = &access.refused->front();
    builder_.SetInsertPoint(report);
    report_if_undefined(kernel_, builder_, address, access.site, BadUse::Address);
    begin_rare_case(builder_, builder_.CreateNot(any_bit(builder_, address.bits)));
    report->moveBefore(builder_.GetInsertPoint());
  }

  Shadow update(const Access& access) {
    llvm::Instruction& atomic = *access.instruction;
    const Shadow old = memory_.load(builder_, access, atomic.getOperand(1)->getType());
    const auto* exchange = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
    if (exchange != nullptr && exchange->getOperation() == llvm::AtomicRMWInst::Xchg) {
      memory_.store(builder_, access, shadow_of(atomic.getOperand(1)), BadUse::Store);
      return old;
    }
    Shadow all = old;
    for (const llvm::Value* operand : llvm::drop_begin(atomic.operand_values())) {
      all = {builder_.CreateOr(all.bits, shadow_of(operand).bits),
             earlier(all.origin, shadow_of(operand).origin)};
    }
    llvm::Value* undefined = any_bit(builder_, all.bits);
    memory_.store(builder_, access, {shadow_if(builder_, undefined, all.bits->getType()), all.origin},
                  BadUse::Update);
    if (exchange != nullptr) return old;
    llvm::Value* pair = builder_.CreateInsertValue(defined_shadow(atomic.getType()).bits, old.bits, 0);
    return {builder_.CreateInsertValue(pair, undefined, 1), all.origin};
  }

  void visit_block(const Access& destination) {
    if (!llvm::isa<llvm::MemTransferInst>(destination.instruction)) {
      memory_.fill(builder_, destination);
      return;
    }
    const Access& source = *std::next(&destination);
    memory_.copy(builder_, destination, source);
    if (source.refused != nullptr) {
      builder_.SetInsertPoint(source.refused->getTerminator());
      memory_.fill(builder_, destination);
    }
    check_address(source);
  }

  void visit_access(const Access& access) {
    llvm::Instruction* instruction = access.instruction;
    builder_.SetInsertPoint(instruction->getNextNode());
    if (llvm::isa<llvm::MemIntrinsic>(instruction)) {
      visit_block(access);
    } else if (!reads(access.kind)) {
      memory_.store(builder_, access, shadow_of(instruction->getOperand(0)), BadUse::Store);
    } else {
      const Shadow found =
          writes(access.kind) ? update(access) : memory_.load(builder_, access, instruction->getType());
      if (doubtful_.contains(instruction)) {
        const Shadow seen{access.after(found.bits), access.after(found.origin)};
        shadows_[instruction] = seen;
        shadows_[access.result] = seen;
      }
    }
    check_address(access);  // Last, because it splits the block that `after` takes for the refused path.
  }

  Kernel& kernel_;
  ShadowMemory memory_;
  std::vector<llvm::SmallVector<const Access*>>
      reads_of_;                                     ///< By object; 0 has those that may reach several.
  llvm::SmallVector<const Access*> doubtful_reads_;  ///< Yet to be followed.
  Builder builder_;
  llvm::SetVector<llvm::Instruction*> instructions_;
  llvm::DenseMap<const llvm::Instruction*, const Access*> accesses_;  ///< For a copy, its destination.
  llvm::SetVector<const llvm::Value*> doubtful_;
  llvm::DenseMap<const llvm::Value*, Shadow> shadows_;
};

}  // namespace

std::vector<llvm::Instruction*> user_instructions(const Kernel& kernel) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(kernel.function)) {
    for (llvm::Instruction& instruction : *block) {
      // Tracing the pointers deletes SpaceOf, and guarding the accesses InScope.
      const auto primitive = primitive_of(instruction);
      if (!block->isEntryBlock() && primitive != Primitive::SpaceOf && primitive != Primitive::InScope)
        instructions.push_back(&instruction);
    }
  }
  return instructions;
}

void track_definedness(Kernel& kernel, const std::vector<llvm::Instruction*>& instructions,
                       const std::vector<Access>& accesses, std::vector<bool> written_variables) {
  Tracker(kernel, instructions, accesses, std::move(written_variables)).run();
}

}  // namespace kernscope::core::emulator
