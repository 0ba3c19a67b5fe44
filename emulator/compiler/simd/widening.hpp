#pragma once

#include <map>

#include "emulator/compiler/simd/analysis.hpp"
#include "emulator/compiler/simd/masks.hpp"

namespace kernscope::core::emulator::simd {

/// One vector for each scalar in a value: a float4 has four.
using Leaves = Results;

/// A value of the scalar function, in the wide one.
struct Wide {
  llvm::Value* first = nullptr;  ///< If it has a stride.
  llvm::Value* holds = nullptr;  ///< If that is only likely: whether it does.
  Leaves leaves;                 ///< Unless the stride is certain.
};

/// The scalar types in a type, in order.
llvm::SmallVector<llvm::Type*, 4> leaf_types(llvm::Type* type);

/// The wide function as it is being written, and what has become of each scalar value.
class Widening {
 public:
  Widening(const Analysis& analysis, llvm::Function& scalar, llvm::Function& wide);

  void define(const llvm::Value& scalar, Wide wide) { values_[&scalar] = std::move(wide); }
  [[nodiscard]] llvm::Value* first(llvm::Value* scalar) const;
  /// True where the stride is certain, or a check around this place has tested it.
  llvm::Value* holds(const llvm::Value* scalar);
  Leaves leaves(llvm::Value* scalar);
  /// The leaf of a value that has only one.
  llvm::Value* vector(llvm::Value* scalar) { return leaves(scalar).front(); }
  /// The value in one lane, whose number is an i64.
  llvm::Value* in_lane(llvm::Value* scalar, llvm::Value* lane);
  llvm::Value* step_from(llvm::Value* first, llvm::Value* bytes_or_number);

  /// The scalars in a value of the wide function.
  Leaves take_apart(llvm::Value* value);
  /// The reverse, from the front of `scalars`.
  llvm::Value* put_together(llvm::Type* type, llvm::ArrayRef<llvm::Value*>& scalars);
  [[nodiscard]] llvm::Type* vector_of(llvm::Type* type) const {
    return llvm::FixedVectorType::get(type, width);
  }
  Leaves zeros(llvm::Type* type) const;
  llvm::Value* both(llvm::Value* a, llvm::Value* b);
  /// Whether all active lanes of a vector of i1 are true.
  llvm::Value* all_of(llvm::Value* conditions);

  /// Adds a copy of a scalar instruction with other inputs, and without its promises.
  llvm::Instruction* copy(const llvm::Instruction& scalar,
                          llvm::function_ref<llvm::Value*(llvm::Value*)> input);
  /// Runs it for each active lane in turn, lowest first.
  Leaves in_turns(const llvm::Instruction& scalar);
  llvm::AllocaInst* new_variable(llvm::Type* type);
  /// Memory that idle lanes may read and write, large enough for any vector type.
  llvm::Value* scratch();

  const Analysis& analysis;
  const unsigned width;
  Builder builder;
  llvm::Value* mask;                                      ///< Never empty.
  llvm::SmallVector<llvm::Value*> verified;               ///< Values of `holds` that are true here.
  llvm::DenseMap<const llvm::Value*, Results> tested_by;  ///< Those that each AllLanes implies.
  /// A callee, and the strides of its arguments.
  using TurnShape = std::pair<const llvm::Value*, std::vector<std::optional<std::int64_t>>>;
  std::map<TurnShape, llvm::Function*> shared_loops;

 private:
  llvm::DenseMap<const llvm::Value*, Wide> values_;
  llvm::Value* scratch_ = nullptr;
};

/// The `first` and `holds` of an operation that has a stride.
Wide widen_stride(Widening& widening, const llvm::Instruction& operation);
/// True only if `condition` is `wanted` in all active lanes. Adds the strides that this tests to `tested`.
llvm::Value* widen_all_lanes(Widening& widening, llvm::Value* condition, bool wanted,
                             llvm::SmallVectorImpl<llvm::Value*>& tested);

/// Whether an instruction is one that `widen_operation` does with vectors.
bool has_vector_form(const llvm::Instruction& operation, const Analysis& analysis);
Leaves widen_operation(Widening& widening, const llvm::Instruction& operation);

/// Whether neighbouring lanes' loads or stores are likely to be next to each other.
bool is_consecutive(const llvm::Instruction& access, const Analysis& analysis);
/// Or else a few elements apart, in either direction.
bool is_spaced(const llvm::Instruction& access, const Analysis& analysis);
/// For a load or a store.
Leaves widen_access(Widening& widening, llvm::Instruction& access);

/// Whether it calls a serial function that only adds to a number, and the same one in all lanes.
bool adds_to_one_counter(const llvm::Instruction& call, const Analysis& analysis);
Leaves widen_counter(Widening& widening, const llvm::Instruction& call);

/// For the marks from Shuffle to WholeWarp.
Wide widen_collective(Widening& widening, const llvm::CallInst& mark);

/// For anything but phis and terminators.
void widen_instruction(Widening& widening, llvm::Instruction& instruction);

/// Fills `wide`, which has the same type, with code that does what `scalar` does in each lane.
void widen_function(const Analysis& analysis, llvm::Function& scalar, llvm::Function& wide);

}  // namespace kernscope::core::emulator::simd
