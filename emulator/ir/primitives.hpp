#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <optional>

#include "emulator/ir/memory_order.hpp"

// Kernel IR is LLVM IR with debug locations, the address spaces below and calls to these primitives. A
// pointer in it is a device address; only guard_accesses turns one into a host address.
namespace kernscope::emulator {

using Builder = llvm::IRBuilder<>;

inline constexpr unsigned kLocalAddressSpace = 3;

enum class Primitive : std::uint8_t {
  // i64 (constant axis)
  LocalId,
  GroupId,
  LocalSize,
  NumGroups,
  GlobalOffset,
  Rank,

  Barrier,     ///< (fence flags, Scope)
  Fence,       ///< (fence flags, Order, Scope)
  Ordering,    ///< (Order, Order on failure, Scope) of the atomic instruction that follows it
  Collective,  ///< i64 (constant Collective, i64 and pointer operands...)
  Print,       ///< i32 (format, values...)
  Trap,
  Member,   ///< pointer (pointer, constant index): the same address, held to a member array's bounds
  SpaceOf,  ///< i32 (pointer): its object's Space

  // Made by passes, not by front ends.
  Hidden,     ///< (constant): the same value, which LLVM cannot fold
  Object,     ///< pointer (constant index): the start of an object
  Declare,    ///< (constant index): a private object begins a new life
  Undefined,  ///< (): what a scalar variable holds before it is written
  Read,       ///< (value, constant index): the same value, at one of the kernel's scalar reads
  Poll,       ///< A place where the launch can be cancelled.
  Spin,       ///< The same, in a loop that may be waiting for another work-item.
};

llvm::CallInst* call_primitive(Builder& builder, Primitive primitive,
                               llvm::ArrayRef<llvm::Value*> operands = {}, llvm::Type* result = nullptr);
std::optional<Primitive> primitive_of(const llvm::Value& value);
/// The function's calls to `primitive`, in source order.
llvm::SmallVector<llvm::CallInst*> calls_to(Primitive primitive, llvm::Function& function);
std::uint64_t constant_operand(const llvm::CallInst& call, unsigned index);

template <class Enum>
llvm::Value* operand(Builder& builder, Enum value) {
  return builder.getInt32(static_cast<std::uint32_t>(value));
}

void replace_and_erase(llvm::Instruction& instruction, llvm::Value* replacement);

/// A trusted function of its operands' values. It is not inlined before the checks, and not checked.
void mark_opaque(llvm::Function& function);
bool is_opaque(const llvm::Function& function);
/// Each lane of an opaque function's result depends on that lane of its operands, unless it is marked so.
void mark_mixing_lanes(llvm::Function& function);
bool mixes_lanes(const llvm::Function& function);

/// A vector load or store may stand for only some lanes, as in `p[i].x = 1`. 0 means all of them.
void set_lanes(llvm::Instruction& access, std::uint64_t mask);
std::uint64_t lanes_of(const llvm::Instruction& access);

/// A global variable's index among ProgramIR::variables.
void set_variable_index(llvm::GlobalVariable& global, std::size_t index);
std::optional<std::size_t> variable_index(const llvm::GlobalVariable& global);

/// Whether the load's only job is to keep the lanes that a store back to the same place does not change.
bool only_carries_over(const llvm::LoadInst& load);

/// True if the condition holds in any lane.
llvm::Value* any_lane(Builder& builder, llvm::Value* condition);

/// 1 for a scalar.
unsigned lane_count(const llvm::Type* type);

}  // namespace kernscope::emulator
