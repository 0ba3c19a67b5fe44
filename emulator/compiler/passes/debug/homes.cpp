// The passes for the home slots of abi/source_map.hpp.

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emulator/compiler/ir/debug_marks.hpp"
#include "emulator/compiler/passes/checks/shadow_rules.hpp"
#include "emulator/compiler/passes/debug/debug.hpp"

namespace kernscope::core::emulator {
namespace {

bool names_variable(std::optional<Primitive> primitive) {
  return primitive >= Primitive::Assign && primitive <= Primitive::ReadHome;
}

/// The home slot's value, as the cell would hold it.
llvm::Value* read_home(Builder& builder, const SourceVariable& variable, VariablePart part,
                       llvm::Type* type) {
  const std::uint64_t room = variable.type->size - part.offset;
  llvm::Type* stored = type;
  if (type->isIntegerTy())
    stored =
        builder.getIntNTy(std::min<std::uint64_t>(llvm::alignTo(type->getIntegerBitWidth(), 8), 8 * room));
  llvm::Value* value = call_primitive(
      builder, Primitive::ReadHome, {builder.getInt32(part.variable), builder.getInt32(part.offset)}, stored);
  return stored == type ? value
                        : builder.CreateIntCast(value, type, is_signed_integer(variable.type->scalar));
}

void refresh_before_loads(const Kernel& kernel, llvm::AllocaInst& cell) {
  const auto parts = held_parts(cell);
  if (parts.empty()) return;
  llvm::Type* type = cell.getAllocatedType();
  for (llvm::User* user : llvm::to_vector(cell.users())) {
    if (!llvm::isa<llvm::LoadInst>(user) || is_new_value(*llvm::cast<llvm::LoadInst>(user))) continue;
    Builder builder(llvm::cast<llvm::Instruction>(user));
    llvm::Value* value = builder.CreateLoad(type, &cell);
    for (const VariablePart& part : parts) {
      const SourceVariable& variable = kernel.program.source_map->variables[part.variable];
      if (!type->isIntegerTy() &&
          part.offset + kernel.data_layout().getTypeStoreSize(type) > variable.type->size)
        continue;
      llvm::Value* edited =
          call_primitive(builder, Primitive::Edited, {builder.getInt32(part.variable)}, builder.getInt1Ty());
      value = builder.CreateSelect(edited, read_home(builder, variable, part, type), value);
    }
    builder.CreateStore(value, &cell);
  }
}

class HomeAccess {
 public:
  HomeAccess(Kernel& kernel, const SteppingLayout& stepping, llvm::CallInst& call)
      : kernel_(kernel),
        call_(call),
        builder_(&call),
        size_(kernel.program.source_map->variables[constant_operand(call, 0)].home_size()),
        start_(stepping.homes[constant_operand(call, 0)].value_or(0)) {}

  llvm::Value* lower(Primitive primitive) {
    const std::uint64_t flag = SteppingLayout::edit_flag_of(size_);
    switch (primitive) {
      case Primitive::Edited: return builder_.CreateIsNotNull(load(builder_.getInt8Ty(), flag));
      case Primitive::ReadHome: return load(call_.getType(), constant_operand(call_, 1));
      case Primitive::Forget: builder_.CreateMemSet(at(0), builder_.getInt8(0), flag + 1, kUnaligned); break;
      default: assign();
    }
    return nullptr;
  }

 private:
  llvm::Value* at(std::uint64_t offset) {
    return builder_.CreatePtrAdd(kernel_.frame(), builder_.getInt64(start_ + offset));
  }
  llvm::Value* load(llvm::Type* type, std::uint64_t offset) {
    return in(Memory::Private, builder_.CreateAlignedLoad(type, at(offset), kUnaligned));
  }
  void store(llvm::Value* value, std::uint64_t offset) {
    in(Memory::Private, builder_.CreateAlignedStore(value, at(offset), kUnaligned));
  }

  void assign() {
    const std::uint64_t offset = constant_operand(call_, 1);
    llvm::Value* value = call_.getArgOperand(2);
    llvm::Value* unwritten = call_.getArgOperand(3);
    if (unwritten == builder_.getFalse())
      unwritten = llvm::Constant::getNullValue(shadow_type(value->getType()));
    store(value, offset);
    store(inverted(builder_, unwritten), SteppingLayout::bits_of(size_) + offset);
    // The other parts of an edited variable have yet to reach their cells.
    const bool is_whole = kernel_.data_layout().getTypeAllocSize(value->getType()) >= size_;
    if (is_whole && kernel_.specialisation.stepping == Stepping::Editable)
      store(builder_.getInt8(0), SteppingLayout::edit_flag_of(size_));
  }

  Kernel& kernel_;
  llvm::CallInst& call_;
  Builder builder_;
  std::uint64_t size_;
  std::uint64_t start_;
};

void lower_recursion(Kernel& kernel, SteppingLayout& stepping) {
  std::vector<SteppingLayout::RecursiveCall>& recursive = stepping.recursive_calls;
  for (llvm::CallInst* call : calls_to(Primitive::Descend, *kernel.function)) {
    Builder builder(call);
    call_runtime(builder, calls::descend, kernel.group_state(), kernel.item(),
                 builder.getInt32(recursive.size()));
    const SourceFrames frames = frames_at(call->getDebugLoc());
    recursive.push_back({frames, frames.size() - constant_operand(*call, 0)});
    call->eraseFromParent();
  }
  for (llvm::CallInst* call : calls_to(Primitive::Ascend, *kernel.function)) {
    Builder builder(call);
    call_runtime(builder, calls::ascend, kernel.group_state(), kernel.item());
    call->eraseFromParent();
  }
}

}  // namespace

void drop_debugging(Kernel& kernel) {
  llvm::SmallVector<llvm::WeakTrackingVH> unused;
  for (llvm::Function& function : *kernel.module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      const auto primitive = primitive_of(instruction);
      if (primitive < Primitive::Statement || primitive > Primitive::Ascend) continue;
      if (primitive == Primitive::Assign) unused.emplace_back(instruction.getOperand(2));
      instruction.eraseFromParent();
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

void accept_edits(Kernel& kernel) {
  for (llvm::Function& function : *kernel.module) {
    for (auto* cell : find_all<llvm::AllocaInst>(function)) refresh_before_loads(kernel, *cell);
  }
}

SteppingLayout place_homes(Kernel& kernel) {
  const std::vector<SourceVariable>& variables = kernel.program.source_map->variables;
  SteppingLayout layout;
  layout.homes.resize(variables.size());
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel.function)) {
    if (!names_variable(primitive_of(instruction))) continue;
    const std::uint64_t variable = constant_operand(llvm::cast<llvm::CallInst>(instruction), 0);
    if (layout.homes[variable]) continue;
    const std::uint64_t size = variables[variable].home_size();
    layout.homes[variable] = kernel.reserve_in_frame(SteppingLayout::edit_flag_of(size) + 1, 4);
  }
  layout.home_bytes = kernel.tables.frame_bytes;
  return layout;
}

void lower_homes(Kernel& kernel, SteppingLayout& stepping) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*kernel.function))) {
    const auto primitive = primitive_of(instruction);
    if (!primitive || !names_variable(primitive)) continue;
    replace_and_erase(
        instruction, HomeAccess(kernel, stepping, llvm::cast<llvm::CallInst>(instruction)).lower(*primitive));
  }
  lower_recursion(kernel, stepping);
}

}  // namespace kernscope::core::emulator
