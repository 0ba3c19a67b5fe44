#pragma once

#include <array>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "emulator/abi/warp_ops.hpp"
#include "emulator/compiler/ir/runtime_call.hpp"
#include "model/languages/ptx/syntax.hpp"

namespace kernscope::core::emulator::ptx {

using llvm::Value;

using namespace kernscope::core::ptx;  // NOLINT(google-build-using-namespace): the syntax is this folder's
                                       // subject.

class FunctionScope;

using Values = llvm::SmallVector<llvm::Value*, 4>;

/// float and double for .f32 and .f64; an integer of the same width for every other type, halves included.
llvm::Type* llvm_type(llvm::LLVMContext& context, Type type);

/// What turns one instruction into kernel IR. The guard and the source line are already dealt with.
///
/// A handler takes the modifiers that it understands. If it leaves any, the instruction is refused by name
/// when a launched kernel can reach it.
class Emitter {
 public:
  Emitter(FunctionScope& scope, const Instruction& instruction);

  [[nodiscard]] const Module& module() const;
  [[nodiscard]] llvm::Type* type_of(Type type) const { return llvm_type(builder.getContext(), type); }

  /// Whether the instruction has this modifier.
  bool take(std::string_view modifier);
  /// The index in `choices` of the first modifier left that is among them.
  std::optional<std::size_t> take_one_of(llvm::ArrayRef<std::string_view> choices);
  /// The first type left. Malformed if there is none; unsupported if it is not allowed.
  Type take_type(Types allowed);
  /// Generic if there is none.
  StateSpace take_space();
  /// 1 without .v2, .v4 or .v8.
  unsigned take_components();
  [[nodiscard]] bool has_modifiers_left() const { return !modifiers_.empty(); }

  /// Malformed unless there are from `least` to `most` operands.
  void expect_operands(std::size_t least, std::size_t most = 0) const;
  [[nodiscard]] std::size_t operand_count() const { return instruction.operands.size(); }
  /// Malformed if there is no such operand.
  [[nodiscard]] const Operand& operand(std::size_t index) const;
  /// Malformed unless it is an integer constant.
  [[nodiscard]] std::uint64_t constant(std::size_t index) const;

  /// A register or constant as a value of `type_of(type)`. A wider register is cut short; `!p` is negated.
  llvm::Value* read(const Operand& source, Type type);
  llvm::Value* read(std::size_t index, Type type) { return read(operand(index), type); }
  /// `value` has as many bits as `type`. A wider register gets it extended by the type's sign; `_` drops it.
  void write(const Operand& destination, Type type, llvm::Value* value);
  void write(std::size_t index, Type type, llvm::Value* value) { write(operand(index), type, value); }
  /// `{a, b}` or a vector register; with one component, also a plain operand.
  Values read_vector(std::size_t index, Type type, unsigned components);
  void write_vector(std::size_t index, Type type, llvm::ArrayRef<llvm::Value*> values);
  /// The two sides of `a|b`; for a plain operand, itself and `_`.
  [[nodiscard]] std::array<Operand, 2> pair(std::size_t index) const;

  /// The i64 that `[...]` stands for, which integer arithmetic may change before `pointer` gets it.
  llvm::Value* address(std::size_t index, StateSpace space);
  /// For a plain LLVM load or store, which is then checked for the alignment that it states.
  llvm::Value* pointer(llvm::Value* address, StateSpace space);

  /// The same float, with any NaN as the GPU's 0x7fffffff. It costs nothing where only float arithmetic or a
  /// comparison uses it.
  llvm::Value* canonical(llvm::Value* single);
  /// The i1 variable that holds CC.CF.
  llvm::AllocaInst* carry_flag();
  /// All values are i32.
  Values warp_op(WarpOp op, std::uint32_t form, llvm::Value* mask, llvm::ArrayRef<llvm::Value*> inputs = {},
                 unsigned outputs = 0);
  /// Emits code that runs only if `condition` holds. It is a branch of the user's, so a never-written
  /// condition is a finding: arithmetic uses selects.
  void when(llvm::Value* condition, llvm::function_ref<void()> body);

  /// The instruction may be valid PTX, but cannot be run. `why` is optional.
  [[noreturn]] void unsupported(std::string_view why = "") const;
  /// Throws InputError at the instruction, or at one of its operands.
  [[noreturn]] void malformed(const std::string& problem, const Operand* culprit = nullptr) const;

  Builder& builder;
  FunctionScope& scope;
  const Instruction& instruction;

  /// A register whose address lies `offset` bytes into a member array, and is read as held to that.
  struct Held {
    std::string name;
    std::int64_t offset = 0;
    std::size_t member = 0;
  };
  std::optional<Held> held;
  StoreRole store_role = StoreRole::Unknown;
  bool is_in_group_collective = false;

 private:
  llvm::SmallVector<std::string_view, 8> modifiers_;
};

/// A row of an instruction family's table.
struct Opcode {
  std::string_view name;
  void (*emit)(Emitter&);
  Types types;  ///< If any, the row is only for instructions whose first type is among them.
};

/// Thrown for an instruction that matters only if a launched kernel can reach it.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// "ld.global.f32"
std::string full_name(const Instruction& instruction);

llvm::Value* narrowed(Builder& builder, llvm::Value* address);
llvm::Value* widened(Builder& builder, llvm::Value* address);

}  // namespace kernscope::core::emulator::ptx
