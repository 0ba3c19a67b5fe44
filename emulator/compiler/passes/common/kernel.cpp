#include "emulator/compiler/passes/common/kernel.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/ir/reachable.hpp"
#include "emulator/compiler/ir/source_info.hpp"

namespace kernscope::core::emulator {

Kernel::Kernel(const ProgramIR& program, const KernelSignature& signature, Specialisation specialisation,
               const Size3& local_size)
    : program(program),
      signature(signature),
      specialisation(std::move(specialisation)),
      size(local_size),
      module(extract(*program.module, {program.module->getFunction(function_name(signature))})),
      tables{.api = signature.api, .objects = {ObjectInfo{}}, .members = program.members},
      setup_(*program.context) {
  llvm::SmallVector<llvm::Type*> parameters(6, setup_.getInt32Ty());
  parameters[0] = setup_.getPtrTy();
  function = llvm::Function::Create(llvm::FunctionType::get(setup_.getInt32Ty(), parameters, false),
                                    llvm::Function::ExternalLinkage, kWorkItemName, *module);
  auto* setup_block = llvm::BasicBlock::Create(*program.context, "", function);
  auto* body = llvm::BasicBlock::Create(*program.context, "", function);
  Builder(setup_block).CreateBr(body);
  Builder(body).CreateRet(setup_.getInt32(kReturnPoint));
  tables.sites.push_back({.where = signature.where});
  places_.emplace(signature.where, 0);
}

Builder& Kernel::setup() {
  setup_.SetInsertPoint(function->getEntryBlock().getTerminator());
  return setup_;
}

llvm::Value* Kernel::state(std::size_t offset, llvm::Type* type) {
  llvm::WeakVH& field = state_fields_[offset];
  if (field == nullptr) {
    Builder top(&function->getEntryBlock().front());
    field = load_invariant(top, type != nullptr ? type : top.getPtrTy(), group_state(), offset);
  }
  return field;
}

llvm::Value* Kernel::local_size(unsigned axis) {
  llvm::WeakVH& field = local_size_.at(axis);
  if (field == nullptr) {
    Builder top(&function->getEntryBlock().front());
    field = load_local_size(top, group_state(), axis);
  }
  return field;
}

llvm::Value* Kernel::descriptor(std::size_t object) {
  llvm::WeakVH& address = descriptors_[object];
  if (address == nullptr) {
    llvm::Value* table = state(offsetof(GroupState, objects));
    address = setup().CreatePtrAdd(table, setup_.getInt64(object * sizeof(Object)));
  }
  return address;
}

llvm::Value* Kernel::frame() {
  if (frame_ == nullptr) {
    llvm::Value* frames = state(offsetof(GroupState, frames));
    llvm::Value* stride = state(offsetof(GroupState, frame_stride), setup_.getInt64Ty());
    Builder& builder = setup();
    frame_ = builder.CreatePtrAdd(frames,
                                  builder.CreateMul(builder.CreateZExt(item(), stride->getType()), stride));
  }
  return frame_;
}

llvm::Value* Kernel::operand_slot(Builder& builder, std::size_t index) {
  llvm::Value* first = builder.CreateMul(item(), builder.getInt32(kCollectiveOperands));
  return builder.CreateGEP(builder.getInt64Ty(), state(offsetof(GroupState, operands)),
                           builder.CreateAdd(first, builder.getInt32(index)));
}

llvm::Value* Kernel::warp_word(Builder& builder, std::uint32_t row) {
  tables.warp_rows = std::max(tables.warp_rows, unwritten_row(row) + 1);
  llvm::Value* start = builder.CreateGEP(builder.getInt32Ty(), state(offsetof(GroupState, warp_words)),
                                         builder.CreateMul(row_length(), builder.getInt64(row)));
  return builder.CreateGEP(builder.getInt32Ty(), start, builder.CreateZExt(item(), builder.getInt64Ty()));
}

void Kernel::give_word(Builder& builder, std::uint32_t row, llvm::Value* word) {
  in(Memory::WarpWords, builder.CreateStore(word, warp_word(builder, row)));
}

llvm::Value* Kernel::take_word(Builder& builder, std::uint32_t row) {
  return in(Memory::WarpWords, builder.CreateLoad(builder.getInt32Ty(), warp_word(builder, row)));
}

std::uint64_t Kernel::reserve_in_frame(std::uint64_t size, std::uint64_t alignment) {
  invariant(std::has_single_bit(alignment), "an alignment is a power of two");
  const std::uint64_t offset = llvm::alignTo(tables.frame_bytes, std::min(alignment, kObjectAlignment));
  tables.frame_bytes = offset + size;
  return offset;
}

std::uint32_t Kernel::add_site(const llvm::DILocation* location) {
  Site site{.where = location != nullptr ? source_location(location) : signature.where,
            .calls = inlined_calls(location)};
  site.place = places_.emplace(site.where, places_.size()).first->second;
  tables.sites.push_back(std::move(site));
  return tables.sites.size() - 1;
}

std::uint32_t Kernel::add_site(const llvm::Instruction& instruction) {
  return add_site(nearest_location(instruction));
}

llvm::Value* load_invariant(Builder& builder, llvm::Type* type, llvm::Value* base, std::uint64_t offset) {
  llvm::LoadInst* load =
      builder.CreateAlignedLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)), llvm::Align(1));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

llvm::Value* load_local_size(Builder& builder, llvm::Value* state, unsigned axis) {
  auto* load = llvm::cast<llvm::LoadInst>(load_invariant(
      builder, builder.getInt64Ty(), state, offsetof(GroupState, local_size) + axis * sizeof(std::uint64_t)));
  // A loop up to the size is then known to be short.
  load->setMetadata(llvm::LLVMContext::MD_range,
                    llvm::MDBuilder(load->getContext())
                        .createRange(builder.getInt64(1), builder.getInt64(kMaxGroupSize + 1)));
  return load;
}

void assume_multiple(llvm::Instruction& value, std::uint64_t factor) {
  change_result(value, [&](Builder& builder) { return builder.CreateAnd(&value, -factor); });
}

std::optional<std::size_t> state_field_of(const llvm::Value& value) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&value);
  if (load == nullptr) return std::nullopt;
  std::int64_t offset = 0;
  const llvm::Value* base =
      llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
  return base == load->getFunction()->getArg(0) ? std::optional<std::size_t>(offset) : std::nullopt;
}

std::optional<unsigned> local_size_axis(const llvm::Value& value) {
  const std::size_t within = state_field_of(value).value_or(SIZE_MAX) - offsetof(GroupState, local_size);
  return within < sizeof(Size3) ? std::optional<unsigned>(within / sizeof(std::uint64_t)) : std::nullopt;
}

void begin_rare_case(Builder& builder, llvm::Value* condition) {
  llvm::MDNode* weights = llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, weights));
}

llvm::Value* in_rare_case(Builder& builder, llvm::Value* condition, llvm::function_ref<llvm::Value*()> make) {
  llvm::BasicBlock* usual = builder.GetInsertBlock();
  llvm::Instruction* next = &*builder.GetInsertPoint();
  begin_rare_case(builder, condition);
  llvm::Value* rare = make();
  llvm::BasicBlock* rare_end = builder.GetInsertBlock();
  builder.SetInsertPoint(next);
  if (rare->getType()->isVoidTy()) return nullptr;
  llvm::PHINode* result = builder.CreatePHI(rare->getType(), 2);
  result->addIncoming(llvm::Constant::getNullValue(rare->getType()), usual);
  result->addIncoming(rare, rare_end);
  return result;
}

// define_behaviour has removed the weights of the user's branches.
bool is_check(const llvm::Instruction& branch) { return branch.hasMetadata(llvm::LLVMContext::MD_prof); }

}  // namespace kernscope::core::emulator
