// Each suspension point becomes a return, and the setup block gains a switch that resumes after it. A value
// that is needed after a suspension point is computed again in the setup block if that is cheap, and
// otherwise saved in an array with an element for each work-item. When stepping, nearly every value crosses
// many suspension points, and so simply lives in its array.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emulator/compiler/ir/debug_marks.hpp"
#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/common/analyses.hpp"
#include "emulator/compiler/passes/regions/crossings.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/passes/regions/regions.hpp"
#include "emulator/compiler/passes/regions/saved_strides.hpp"
#include "emulator/compiler/simd/interleave.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kMaxRecomputedDepth = 12;

Suspension::Reason decode_warp_op(const llvm::CallInst& call) {
  using Collective = at::WarpCollective;
  const auto op = enum_operand<WarpOp>(call, 0);
  if (is_barrier(op))
    return at::NamedBarrier{constant_operand(call, 1) != 0, op != WarpOp::BarrierArrive,
                            op == WarpOp::BarrierCount};
  Collective collective{op, enum_operand<Collective::Mode>(call, 1),
                        static_cast<std::uint32_t>(call.getType()->getArrayNumElements())};
  if (op == WarpOp::ActiveMask) collective.form = enum_operand<Collective::Rank>(call, 1);
  if (op == WarpOp::Reduce) collective.form = enum_operand<Reduction>(call, 1);
  if (op == WarpOp::Matrix) collective.form = enum_operand<Collective::MatrixForm>(call, 1);
  return collective;
}

/// Nothing if the work-item goes on.
std::optional<Suspension::Reason> reason_to_suspend(const llvm::CallInst& call) {
  switch (primitive_of(call).value_or(Primitive::Object)) {
    case Primitive::Barrier:
      return at::Barrier{call.arg_size() <= 2 || constant_operand(call, 2) != 0, call.arg_size() > 4,
                         call.arg_size() > 3 ? static_cast<std::uint32_t>(constant_operand(call, 3)) : 0};
    case Primitive::GroupOp: return at::GroupCollective{enum_operand<GroupOp>(call, 0)};
    case Primitive::WarpOp: return decode_warp_op(call);
    case Primitive::Spin: return at::Spin{};
    case Primitive::Poll: return at::Cancelled{};
    case Primitive::Trap:
      return at::Trap{call.arg_empty() ? TrapCause::Instruction : enum_operand<TrapCause>(call, 0)};
    case Primitive::Statement:
      return at::Statement{call.arg_empty() ? Arrival::WithinLine : enum_operand<Arrival>(call, 0)};
    default: return std::nullopt;
  }
}

class Splitter {
 public:
  Splitter(Kernel& kernel, SteppingLayout* stepping) : kernel_(kernel), stepping_(stepping) {}

  SplitKernel run() && {
    // Finding the loop form deletes unreachable blocks, which must not hold a cut by then.
    llvm::EliminateUnreachableBlocks(*kernel_.function);
    llvm::SmallVector<std::pair<llvm::CallInst*, Suspension::Reason>> found;
    for (llvm::CallInst* call : find_all<llvm::CallInst>(*kernel_.function)) {
      if (const auto reason = reason_to_suspend(*call)) found.emplace_back(call, *reason);
    }
    const bool barriers_are_alike = barriers_divide_all_alike(kernel_);
    for (const auto& [call, reason] : found)
      cut_at(*call, {reason, kernel_.add_site(*call), is_for_sub_group(*call)});
    if (llvm::any_of(cuts_, [&](const Cut& cut) { return resumes(cut); })) {
      keep_live_variables();
      keep_live_values(SavedStrides(kernel_, barriers_are_alike));
    }
    connect();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool resumes(const Cut& cut) const { return result_.suspensions[cut.point].resumes(); }

  llvm::Value* control_field(Builder& builder, std::size_t offset) const {
    return builder.CreatePtrAdd(kernel_.group_state(), builder.getInt64(offset));
  }

  /// Emits what comes before the return. For a conditional suspension point, leaves `builder` on the path
  /// that suspends.
  void prepare_suspension(Builder& builder, llvm::CallInst& call, const Suspension& suspension) {
    const auto put = [&](llvm::Value* value, llvm::Value* address) {
      in(Memory::Control, builder.CreateStore(value, address));
    };
    if (suspension.is<at::Barrier>()) {
      put(call.getArgOperand(0), control_field(builder, offsetof(GroupState, barrier_flags)));
      put(call.getArgOperand(1), control_field(builder, offsetof(GroupState, barrier_scope)));
      if (suspension.as<at::Barrier>()->has_words) {
        kernel_.give_word(builder, input_row(0), call.getArgOperand(0));
        kernel_.give_word(builder, input_row(1), call.getArgOperand(4));
      }
    } else if (suspension.is<at::GroupCollective>()) {
      for (unsigned i = 1; i < call.arg_size(); ++i)
        put(call.getArgOperand(i), kernel_.operand_slot(builder, i - 1));
    } else if (suspension.is<at::WarpCollective, at::NamedBarrier>()) {
      kernel_.give_word(builder, kMaskRow, call.getArgOperand(kWarpMask));
      for (unsigned i = kFirstWarpWord; i < call.arg_size(); ++i)
        kernel_.give_word(builder, input_row(i - kFirstWarpWord), call.getArgOperand(i));
    } else if (suspension.is<at::Cancelled>()) {
      llvm::Value* flag = kernel_.state(offsetof(GroupState, cancel));
      begin_rare_case(builder, builder.CreateIsNotNull(
                                   in(Memory::Control, builder.CreateLoad(builder.getInt8Ty(), flag, true))));
    } else if (suspension.is<at::Spin>()) {
      llvm::Value* budget = control_field(builder, offsetof(GroupState, spin_budget));
      llvm::Value* left = builder.CreateSub(
          in(Memory::Control, builder.CreateLoad(builder.getInt32Ty(), budget)), call.getArgOperand(0));
      put(left, budget);
      begin_rare_case(builder, builder.CreateICmpSLE(left, builder.getInt32(0)));
      put(builder.getInt32(kSpinBudget), budget);
    }
  }

  llvm::Value* result_of(Builder& builder, const Suspension& suspension, llvm::Type* type) {
    if (suspension.is<at::GroupCollective>())
      return in(Memory::Control, builder.CreateLoad(type, kernel_.operand_slot(builder, 0)));
    if (!type->isArrayTy()) return nullptr;
    llvm::Value* words = llvm::Constant::getNullValue(type);
    for (std::uint32_t word = 0; word < type->getArrayNumElements(); ++word)
      words = builder.CreateInsertValue(words, kernel_.take_word(builder, output_row(word)), word);
    return words;
  }

  void cut_at(llvm::CallInst& call, const Suspension& suspension) {
    if (stepping_ != nullptr) {
      stepping_->frames.resize(result_.suspensions.size());
      stepping_->frames.push_back(frames_at(nearest_location(call)));
    }
    Builder builder(&call);
    prepare_suspension(builder, call, suspension);
    llvm::BasicBlock* suspend = builder.GetInsertBlock();
    llvm::BasicBlock* resume = suspend->splitBasicBlock(builder.GetInsertPoint());
    builder.SetInsertPoint(&resume->front());
    replace_and_erase(call, result_of(builder, suspension, call.getType()));
    cuts_.push_back({static_cast<std::uint32_t>(result_.suspensions.size()), suspend, resume});
    result_.suspensions.push_back(suspension);
  }

  static bool can_recompute(const llvm::Value* value, unsigned depth, unsigned& budget) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || instruction->getParent()->isEntryBlock()) return true;
    if (depth > kMaxRecomputedDepth || budget == 0) return false;
    --budget;
    const bool cheap = llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                                 llvm::GetElementPtrInst>(instruction) &&
                       !instruction->getType()->isFPOrFPVectorTy() &&
                       llvm::isSafeToSpeculativelyExecute(instruction);
    return cheap && llvm::all_of(instruction->operand_values(), [&](const llvm::Value* operand) {
             return can_recompute(operand, depth + 1, budget);
           });
  }

  void move_to_setup(llvm::Value* value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || instruction->getParent()->isEntryBlock()) return;
    for (llvm::Value* operand : instruction->operand_values()) move_to_setup(operand);
    instruction->moveBefore(kernel_.setup().GetInsertPoint());
  }

  [[nodiscard]] bool holds_cut(const BlockSet& live) const {
    return !live.empty() &&
           llvm::any_of(cuts_, [&](const Cut& cut) { return resumes(cut) && live.contains(cut.resume); });
  }

  /// Returns the start of a new array, with so many bytes for each work-item.
  llvm::Value* reserve(std::uint64_t size) {
    // Rows are then whole cache lines.
    const std::uint64_t before = std::exchange(result_.saved_bytes, result_.saved_bytes + round_up(size, 4));
    llvm::Value* saved = kernel_.state(offsetof(GroupState, saved));
    Builder& setup = kernel_.setup();
    return setup.CreatePtrAdd(saved, setup.CreateMul(kernel_.row_length(), setup.getInt64(before)));
  }
  llvm::Value* reserve_slots(llvm::Type* type) {
    return reserve(kernel_.data_layout().getTypeAllocSize(type));
  }

  llvm::Value* own_slot(Builder& builder, llvm::Type* type, llvm::Value* array) const {
    return builder.CreateGEP(type, array, builder.CreateZExt(kernel_.item(), builder.getInt64Ty()));
  }

  void move_to_slot(llvm::Instruction& value) {
    llvm::Type* type = value.getType();
    llvm::Value* array = reserve_slots(type);
    llvm::AllocaInst* variable = llvm::DemoteRegToStack(value);
    for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
      auto* access = llvm::cast<llvm::Instruction>(use.getUser());
      Builder builder(access);
      use.set(own_slot(builder, type, array));
      llvm::setLoadStoreAlignment(access, llvm::Align(1));
    }
    variable->eraseFromParent();
  }

  void save_across(llvm::Instruction& value, const Crossings::Plan& plan, const SavedStrides& strides) {
    llvm::Type* type = value.getType();
    llvm::Value* slot = own_slot(kernel_.setup(), type, reserve_slots(type));
    llvm::AllocaInst* variable = llvm::DemoteRegToStack(value);
    const auto save_before = [&](llvm::Instruction* next) {
      Builder leaving(next);
      in(Memory::Saved, leaving.CreateAlignedStore(leaving.CreateLoad(type, variable), slot, llvm::Align(1)));
    };
    if (plan.saves.empty()) save_before(llvm::cast<llvm::StoreInst>(value.user_back())->getNextNode());
    for (const Cut* cut : plan.saves) save_before(cut->suspend->getTerminator());
    for (const Cut* cut : plan.restores) {
      Builder returning(&cut->resume->front());
      llvm::LoadInst* saved = in(Memory::Saved, returning.CreateAlignedLoad(type, slot, llvm::Align(1)));
      strides.note(*saved, value, *cut->resume, result_.suspensions[cut->point]);
      returning.CreateStore(saved, variable);
    }
  }

  void move_to_frame(llvm::AllocaInst& variable) {
    const std::uint64_t size = kernel_.data_layout().getTypeAllocSize(variable.getAllocatedType());
    llvm::Value* frame = kernel_.frame();
    Builder& setup = kernel_.setup();
    replace_and_erase(variable, setup.CreatePtrAdd(frame, setup.getInt64(kernel_.reserve_in_frame(
                                                              size, variable.getAlign().value()))));
  }

  /// Puts the same element of neighbouring work-items side by side, if the way it is used allows.
  bool interleave(llvm::AllocaInst& variable) {
    const auto plan = lanes_for(kernel_) > 1 ? simd::Interleaving::plan(variable) : std::nullopt;
    if (!plan) return false;
    const std::uint64_t size = kernel_.data_layout().getTypeAllocSize(variable.getAllocatedType());
    llvm::Value* array = reserve(llvm::alignTo(size, plan->word_size()));
    Builder& setup = kernel_.setup();
    plan->apply(own_slot(setup, setup.getIntNTy(8 * plan->word_size()), array), kernel_.row_length());
    return true;
  }

  void keep_live_variables() {
    for (llvm::AllocaInst* variable : find_all<llvm::AllocaInst>(*kernel_.function)) {
      if (holds_cut(blocks_that_need_contents(*variable)) && !interleave(*variable)) move_to_frame(*variable);
    }
  }

  void keep_live_values(const SavedStrides& strides) {
    auto values = find_all(*kernel_.function, [](const llvm::Instruction& value) {
      return !value.getParent()->isEntryBlock() && !value.use_empty();
    });
    if (stepping_ != nullptr) {
      llvm::erase_if(values,
                     [&](const llvm::Instruction* value) { return !holds_cut(blocks_that_need(*value)); });
      for (llvm::Instruction* value : values) move_to_slot(*value);
    } else {
      recompute_or_save(values, strides);
    }
  }

  void recompute_or_save(llvm::ArrayRef<llvm::Instruction*> values, const SavedStrides& strides) {
    // Recomputing comes first: saving a value puts loads between it and the users that could be recomputed.
    for (llvm::Instruction* value : values) {
      unsigned budget = 4 * kMaxRecomputedDepth;
      if (can_recompute(value, 0, budget) && holds_cut(blocks_that_need(*value))) move_to_setup(value);
    }
    const Crossings crossings(cuts_, result_.suspensions);
    for (llvm::Instruction* value : values) {
      if (value->getParent()->isEntryBlock()) continue;
      if (const Crossings::Plan plan = crossings.plan_for(*value); !plan.restores.empty())
        save_across(*value, plan, strides);
    }
  }

  void connect() {
    llvm::Instruction* start = kernel_.function->getEntryBlock().getTerminator();
    Builder builder(start);
    llvm::SwitchInst* dispatch = builder.CreateSwitch(kernel_.resume_point(), start->getSuccessor(0));
    start->eraseFromParent();
    for (const Cut& cut : cuts_) {
      cut.suspend->getTerminator()->eraseFromParent();
      Builder(cut.suspend).CreateRet(builder.getInt32(cut.point));
      if (resumes(cut)) dispatch->addCase(builder.getInt32(cut.point), cut.resume);
    }
    llvm::EliminateUnreachableBlocks(*kernel_.function);
  }

  Kernel& kernel_;
  SteppingLayout* stepping_;
  SplitKernel result_{{{at::Start{}}, {at::Return{}}}};
  std::vector<Cut> cuts_;
};

}  // namespace

SplitKernel split_at_suspensions(Kernel& kernel, SteppingLayout* stepping) {
  return Splitter(kernel, stepping).run();
}

}  // namespace kernscope::core::emulator
