#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <map>
#include <memory>

#include "emulator/compiler/ir/alias_tags.hpp"
#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/ir/program_ir.hpp"
#include "emulator/compiler/ir/runtime_call.hpp"
#include "emulator/compiler/passes/common/size_questions.hpp"

namespace kernscope::core::emulator {

inline constexpr llvm::StringLiteral kWorkItemName = "work.item";

/// One kernel on its way through the passes.
///
/// `function` is the code of one work-item. Its first block, the setup, holds values that are cheap to make
/// again after a suspension point; it dominates everything, whichever point the work-item resumes from.
class Kernel {
 public:
  Kernel(const ProgramIR& program, const KernelSignature& signature, Specialisation specialisation,
         const Size3& local_size);

  [[nodiscard]] llvm::Value* group_state() const { return function->getArg(0); }
  [[nodiscard]] llvm::Value* resume_point() const { return function->getArg(1); }
  /// The work-item's index in its group.
  [[nodiscard]] llvm::Value* item() const { return function->getArg(2); }
  [[nodiscard]] llvm::Value* local_id(unsigned axis) const { return function->getArg(3 + axis); }
  [[nodiscard]] const llvm::DataLayout& data_layout() const { return module->getDataLayout(); }

  /// Adds to the end of the setup block.
  Builder& setup();
  /// A field of GroupState that does not change while a region runs; `type` is a pointer if left out.
  llvm::Value* state(std::size_t offset, llvm::Type* type = nullptr);
  /// As an i64.
  llvm::Value* local_size(unsigned axis);
  /// That of abi/warp_ops.hpp, for the work-items of a group.
  llvm::Value* row_length() { return state(offsetof(GroupState, row_length), setup_.getInt64Ty()); }
  /// The address of an object's Object.
  llvm::Value* descriptor(std::size_t object);
  /// The work-item's private memory that is not on the stack.
  llvm::Value* frame();
  /// Where the work-item passes an operand to a collective.
  llvm::Value* operand_slot(Builder& builder, std::size_t index);
  /// The work-item's element in a row of abi/warp_ops.hpp.
  void give_word(Builder& builder, std::uint32_t row, llvm::Value* word);
  llvm::Value* take_word(Builder& builder, std::uint32_t row);
  /// Makes room in every frame, and returns its offset.
  std::uint64_t reserve_in_frame(std::uint64_t size, std::uint64_t alignment);

  std::uint32_t add_site(const llvm::DILocation* location);
  std::uint32_t add_site(const llvm::Instruction& instruction);

  /// Calls `function(state, item, site, arguments...)` of abi/runtime_calls.inc.
  template <class Function, class... Values>
  llvm::CallInst* call_at_site(Builder& builder, Function* function, std::uint32_t site,
                               Values*... arguments) const {
    return call_runtime(builder, function, group_state(), item(), builder.getInt32(site), arguments...);
  }

  [[nodiscard]] llvm::MDNode* alias_tag(Memory memory) const {
    return emulator::alias_tag(module->getContext(), memory);
  }
  [[nodiscard]] bool is_in(Memory memory, const llvm::Instruction& access) const {
    return access.getMetadata(llvm::LLVMContext::MD_tbaa) == alias_tag(memory);
  }

  const ProgramIR& program;
  const KernelSignature& signature;
  const Specialisation specialisation;
  mutable SizeQuestions size;
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  KernelTables tables;
  bool runs_whole_warps = false;  ///< In its lanes.
  /// Each object's host address where that needs no descriptor, else null.
  std::vector<llvm::Value*> object_hosts;
  /// The same for its definedness bits.
  std::vector<llvm::Value*> object_shadows;

 private:
  llvm::Value* warp_word(Builder& builder, std::uint32_t row);

  Builder setup_;
  // Weak, because unused values may be deleted.
  std::map<std::size_t, llvm::WeakVH> state_fields_;
  std::map<std::size_t, llvm::WeakVH> descriptors_;
  std::array<llvm::WeakVH, 3> local_size_;
  llvm::WeakVH frame_;
  std::map<SourceLocation, std::uint32_t> places_;
};

/// Loads a value that does not change while a region runs. The checks leave such loads alone.
llvm::Value* load_invariant(Builder& builder, llvm::Type* type, llvm::Value* base, std::uint64_t offset);

llvm::Value* load_local_size(Builder& builder, llvm::Value* state, unsigned axis);
/// Shows LLVM and the vectoriser that an integer is a multiple of a power of two.
void assume_multiple(llvm::Instruction& value, std::uint64_t factor);

/// The offset of the field of GroupState that the value is loaded from, in a work-item function or a region.
std::optional<std::size_t> state_field_of(const llvm::Value& value);
std::optional<unsigned> local_size_axis(const llvm::Value& value);

/// Moves `builder` into a new block that runs, rarely, if `condition` holds, just before where it stood.
void begin_rare_case(Builder& builder, llvm::Value* condition);

/// The result of `make`, which runs only in the rare case that `condition` holds; otherwise zero.
llvm::Value* in_rare_case(Builder& builder, llvm::Value* condition, llvm::function_ref<llvm::Value*()> make);

/// Whether a branch is one of ours, and not the user's.
bool is_check(const llvm::Instruction& branch);

}  // namespace kernscope::core::emulator
