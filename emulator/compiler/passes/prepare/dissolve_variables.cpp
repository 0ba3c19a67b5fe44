// Each inlined call brings variables for its parameters and its result, and a struct is copied from one to
// the next. They can be nine tenths of a kernel, and each would get checks and a shadow. Nearly all are
// plain, and go to SSA here, field by field, before any other pass has to look at them.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>

#include "emulator/compiler/ir/ssa_builder.hpp"
#include "emulator/compiler/passes/prepare/plain_variables.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

class Dissolver {
 public:
  Dissolver(llvm::Function& function, FieldTable& fields)
      : function_(function), fields_(fields), variables_(function, fields) {}

  /// Returns whether one of them held the address of a variable.
  bool run() {
    llvm::SmallVector<llvm::AllocaInst*> plain;
    for (auto& [address, variable] : variables_.all) {
      if (!variable.is_plain) continue;
      plain.push_back(address);
      variable.first_field = ssa_.add_variable(variable.fields.front().type);
      for (const Field& field : variable.fields.drop_front()) ssa_.add_variable(field.type);
    }
    if (plain.empty()) return false;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) rewrite(instruction);
    }
    ssa_.finish();
    for (llvm::Instruction* wrapping : llvm::reverse(wrappings_)) {
      if (wrapping->use_empty()) wrapping->eraseFromParent();
    }
    for (llvm::AllocaInst* address : plain) erase_variable(*address);
    return has_freed_address_;
  }

 private:
  using Place = PlainVariables::Place;

  static std::size_t number_of(const Place& place, const Field& field) {
    return place.variable->first_field +
           std::countr_zero(find_fields(place.variable->fields, field, place.offset));
  }

  void rewrite(llvm::Instruction& instruction) {
    if (auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
      if (llvm::Value* part = llvm::FindInsertedValue(extract->getAggregateOperand(), extract->getIndices()))
        replace_and_erase(instruction, part);
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      rewrite_block(*block);
    } else if (llvm::isa<llvm::LifetimeIntrinsic>(instruction)) {
      if (variables_.place_of(instruction.getOperand(0)).is_plain()) instruction.eraseFromParent();
    } else if (llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction)) {
      if (const Place place = variables_.place_of(address); place.is_plain())
        rewrite_access(instruction, place);
    }
  }

  llvm::Value* note_wrapping(llvm::Value* value) {
    if (auto* made = llvm::dyn_cast<llvm::Instruction>(value)) wrappings_.push_back(made);
    return value;
  }

  void rewrite_access(llvm::Instruction& access, const Place& place) {
    Builder builder(&access);
    llvm::Type* type = llvm::getLoadStoreType(&access);
    llvm::Value* whole =
        llvm::isa<llvm::StoreInst>(access) ? access.getOperand(0) : llvm::Constant::getNullValue(type);
    for (const Field& field : fields_.of(type)) {
      if (llvm::isa<llvm::LoadInst>(access)) {
        llvm::Value* value = ssa_.read(number_of(place, field), builder);
        whole =
            field.path.empty() ? value : note_wrapping(builder.CreateInsertValue(whole, value, field.path));
        continue;
      }
      llvm::Value* value = llvm::FindInsertedValue(whole, field.path);
      if (value == nullptr) value = note_wrapping(builder.CreateExtractValue(whole, field.path));
      has_freed_address_ |= variables_.place_of(value).variable != nullptr;
      ssa_.write(number_of(place, field), access.getParent(), value);
    }
    replace_and_erase(access, whole);
  }

  void rewrite_block(llvm::MemIntrinsic& block) {
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&block);
    const Place to = variables_.place_of(block.getRawDest());
    const Place from = copy != nullptr ? variables_.place_of(copy->getRawSource()) : Place{};
    if (!to.is_plain() && !from.is_plain()) return;
    Builder builder(&block);
    for (const Field& field : (to.is_plain() ? to : from).fields(constant_operand(block, 2))) {
      const auto address = [&](llvm::Value* start) {
        return builder.CreatePtrAdd(start, builder.getInt64(field.offset));
      };
      llvm::Value* value = llvm::Constant::getNullValue(field.type);
      if (from.is_plain()) {
        value = ssa_.read(number_of(from, field), builder);
      } else if (copy != nullptr) {
        value = builder.CreateAlignedLoad(field.type, address(copy->getRawSource()), kUnaligned);
      }
      if (to.is_plain()) {
        ssa_.write(number_of(to, field), block.getParent(), value);
      } else {
        builder.CreateAlignedStore(value, address(block.getRawDest()), kUnaligned);
      }
    }
    block.eraseFromParent();
  }

  llvm::Function& function_;
  FieldTable& fields_;
  PlainVariables variables_;
  SsaBuilder ssa_;
  std::vector<llvm::Instruction*> wrappings_;  ///< Of fields in structs. Few are needed in the end.
  bool has_freed_address_ = false;
};

}  // namespace

void dissolve_variables(Kernel& kernel) {
  FieldTable fields(kernel.data_layout());
  // Without the pointer to it, a variable may be plain too.
  while (Dissolver(*kernel.function, fields).run()) {
  }
}

}  // namespace kernscope::core::emulator
