#pragma once

#include <optional>

#include "emulator/compiler/ir/primitives.hpp"

// Code that is to be widened is written for one lane, and speaks of the others only through these marks.
namespace kernscope::core::emulator::simd {

enum class Mark : std::uint8_t {
  Lane,         ///< i32 (): which lane this is
  ActiveLanes,  ///< i32 (): a bit for each lane that stands here
  LaneCount,    ///< i64 (): how many those are; 1 in scalar code
  AllLanes,     ///< i1 (i1): true only if the operand is in every active lane, and nearly always then
  EveryLane,    ///< i1 (i1): the same, but always then
  FirstLane,    ///< (value): lane 0's
  HasStride,    ///< i1 (integer, constant, ...): true only if each steps by that much; false in scalar code
  Butterfly,    ///< i64 (i64, constant): x if all lanes are active and have x ^ lane * constant, or else -1
  Strided,      ///< (integer, constant stride, constant whether that is certain): the same value
  // For 32 lanes that are all active.
  Shuffle,    ///< i32 (i32 value, i32 source lane, constant lanes in a register)
  Ballot,     ///< i32 (i1)
  Reduce,     ///< i32 (i32, constant Reduction)
  WholeWarp,  ///< i1 (i1): whether they are, and the operand is true in each. No access moves across it.

  BeginSerial,  ///< (constant Commutation) Lanes take turns at the code from here to EndSerial.
  EndSerial,
};

/// Serial code of one class gives the same result in any order.
using Commutation = std::uint32_t;
inline constexpr Commutation kCommutesWithAll = 0;
inline constexpr Commutation kCommutesWithNothing = 1;

llvm::CallInst* call_mark(Builder& builder, Mark mark, llvm::ArrayRef<llvm::Value*> operands = {},
                          llvm::Type* result = nullptr);
std::optional<Mark> mark_of(const llvm::Value& value);
llvm::SmallVector<llvm::CallInst*> calls_to(Mark mark, llvm::Function& function);

/// Gives the marks that scalar code can have their meaning for a single work-item.
void lower_marks(llvm::Function& function);

/// A function that lanes call in turn. It is inlined only after widening.
void mark_serial(llvm::Function& function, Commutation commutation);
std::optional<Commutation> commutation_of(const llvm::Instruction& call);

/// A function that is called once for all lanes, with the operands of lane 0.
void mark_joint(llvm::Function& function);
bool is_joint(const llvm::Instruction& call);

/// A stack variable that the lanes share, where each would otherwise get its own.
void mark_shared(llvm::AllocaInst& variable);
bool is_shared(const llvm::AllocaInst& variable);

/// Tells of a saved value what was known before the suspension point.
void note_stride(llvm::LoadInst& load, std::int64_t stride, bool is_certain);
/// Makes a Strided mark of each such note, which LLVM can neither drop nor move.
void mark_noted_strides(llvm::Function& function);

}  // namespace kernscope::core::emulator::simd
