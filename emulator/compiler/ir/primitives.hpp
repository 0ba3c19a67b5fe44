#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <cstdint>
#include <optional>

#include "emulator/abi/memory_order.hpp"

// Kernel IR is LLVM IR with debug locations, the address spaces below and calls to these primitives. A
// pointer in it is a device address; only guard_accesses turns one into a host address.
namespace kernscope::core::emulator {

using Builder = llvm::IRBuilder<>;

inline constexpr unsigned kLocalAddressSpace = 3;

inline constexpr llvm::Align kUnaligned;
/// An atomic's own order goes in its Ordering primitive, for the race checks. On the host it is the
/// strongest.
inline constexpr auto kOnHost = llvm::AtomicOrdering::SequentiallyConsistent;

enum class Primitive : std::uint8_t {
  // i64 (constant axis)
  LocalId,
  GroupId,
  LocalSize,
  NumGroups,
  GlobalOffset,
  LinearId,
  SharedBytes,
  Rank,

  /// (fence flags, Scope, and false if work-items may meet it from different places). follow_barriers may add
  /// (its constant bit for Skipped, and a number for the iterations of its loops).
  Barrier,
  Fence,  ///< (fence flags, Order, Scope)
  /// (Order, Order on failure, Scope) of the atomic instruction that follows it. A fourth operand replaces an
  /// update's operation with an opaque function of (old value, operand, whether the memory is global).
  Ordering,
  GroupOp,    ///< i64 (constant GroupOp, i64 and pointer operands...)
  Print,      ///< i32 (format, values...)
  Trap,       ///< (constant TrapCause, if it is not an instruction)
  Member,     ///< pointer (pointer, constant index): the same address, held to a member array's bounds
  SpaceOf,    ///< i32 (pointer): its object's Space
  WarpOp,     ///< [N x i32] (constant WarpOp, constant form, mask, words...)
  Service,    ///< i64 or void (constant index of a RuntimeCall, i64 operands...)
  Exit,       ///< Ends the work-item, however deep the calls.
  Refusal,    ///< See `refuse_if_reached`.
  Canonical,  ///< (float): the same, with any NaN as kCanonicalNan
  /// (private variable, constant i1): whether it is in scope from here on. Once the variable is an object,
  /// its constant index stands for it.
  InScope,
  LaunchOrder,  ///< (constant LaunchOrder)
  Image,        ///< (constant ImageCall, image, the builtin's other operands...); see image_call.hpp

  // For languages that keep addresses in integers.
  Address,  ///< pointer (i64, constant bit for each Space that it may be in)
  Narrow,   ///< i64 (i64): the address within the window of abi/address.hpp
  Widen,    ///< i64 (i64): the reverse; a wide address stays as it is

  // For the debugger; see source_map.hpp. A variable is given by its constant index.
  Statement,  ///< (constant Arrival): a suspension point. Without the operand, it only marks its line as
              ///< having code.
  Assign,     ///< (variable, constant offset, value): copies it to the variable's home slot
  Forget,     ///< (variable): it begins a new life
  Edited,     ///< i1 (variable): whether the user has set it since the last Assign
  ReadHome,   ///< (variable, constant offset): what the user has set it to
  Descend,    ///< (constant count of its frames within the recursion): comes before a recursive call
  Ascend,     ///< Comes after one.

  // Made by passes, not by front ends.
  Hidden,     ///< (constant): the same value, which LLVM cannot fold
  Object,     ///< pointer (constant index): the start of an object
  Declare,    ///< (constant index): a private object begins a new life
  Undefined,  ///< (): what a scalar variable holds before it is written
  Read,       ///< (value, constant index): the same value, at one of the kernel's scalar reads
  Skipped,    ///< (constant bit for each barrier): the thread works beyond them, and cannot come back
  Poll,       ///< (): a place where the launch can be cancelled
  Spin,       ///< (cost): the same, in a loop that may be waiting for another work-item
};

/// The two sides of a programmatic dependent launch.
enum class LaunchOrder : std::uint8_t { Trigger, Wait };

/// Among a WarpOp's operands: its mask, and the first that is a word.
inline constexpr unsigned kWarpMask = 2;
inline constexpr unsigned kFirstWarpWord = 3;

llvm::CallInst* call_primitive(Builder& builder, Primitive primitive,
                               llvm::ArrayRef<llvm::Value*> operands = {}, llvm::Type* result = nullptr);
/// The function's instructions of one class that pass a test. The list stays valid while others are added.
template <class Wanted = llvm::Instruction, class Test = bool (*)(Wanted&)>
llvm::SmallVector<Wanted*> find_all(llvm::Function& function, Test test = [](Wanted&) { return true; }) {
  llvm::SmallVector<Wanted*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* one = llvm::dyn_cast<Wanted>(&instruction); one != nullptr && test(*one)) found.push_back(one);
  }
  return found;
}

/// Null unless it is a direct call.
llvm::Function* callee_of(const llvm::Value& value);

std::optional<Primitive> primitive_of(const llvm::Value& value);
/// The function's calls to `primitive`, in source order.
llvm::SmallVector<llvm::CallInst*> calls_to(Primitive primitive, llvm::Function& function);
std::uint64_t constant_operand(const llvm::CallInst& call, unsigned index);

template <class Enum>
llvm::Value* operand(Builder& builder, Enum value) {
  return builder.getInt32(static_cast<std::uint32_t>(value));
}

template <class Enum>
Enum enum_operand(const llvm::CallInst& call, unsigned index) {
  return static_cast<Enum>(constant_operand(call, index));
}

/// The function's warp collectives of one kind.
template <class Enum>
llvm::SmallVector<llvm::CallInst*> calls_to(Primitive primitive, Enum kind, llvm::Function& function) {
  auto calls = calls_to(primitive, function);
  llvm::erase_if(calls, [&](const llvm::CallInst* call) { return enum_operand<Enum>(*call, 0) != kind; });
  return calls;
}

/// Stands for code that cannot be run. Only a kernel that can reach it is refused, with this message.
void refuse_if_reached(Builder& builder, llvm::StringRef message);
llvm::StringRef refusal_of(const llvm::Instruction& refusal);

/// `single`, or the float with these bits if it is a NaN.
llvm::Value* replace_nan(Builder& builder, llvm::Value* single, llvm::Value* bits);

/// What a store does with never-written bits on their way to global memory. PTX has no copy instruction, so
/// its front end says what it knows, and find_copies settles the rest.
enum class StoreRole : std::uint8_t {
  Unknown,
  Assignment,  ///< It reports them.
  Copy,        ///< It passes them on in silence.
  SmallCopy,   ///< It may copy a small struct with padding, so it reports only a value that has nothing else.
  InToolkit,   ///< It is a copy if it stores a value unchanged.
};
void set_role(llvm::Instruction& store, StoreRole role);
StoreRole role_of(const llvm::Instruction& store);
/// Whether it can pass never-written bits on.
bool is_copy(const llvm::Instruction& write);

/// A copy or fill that stays in flight until calls::await_copies.
void mark_asynchronous(llvm::Instruction& copy);
bool is_asynchronous(const llvm::Instruction& access);

/// What an access is beyond volatile or atomic.
enum class AccessHint : std::uint8_t {
  BypassesCache,
  ReadOnlyCache,
  Polls,  ///< A waiting loop repeats it.
  InGroupCollective,
};
void add_hint(llvm::Instruction& access, AccessHint hint);
bool has_hint(const llvm::Instruction& access, AccessHint hint);

/// A GroupOp or a WarpOp that is for the work-items of one OpenCL sub-group.
void mark_for_sub_group(llvm::Instruction& call);
bool is_for_sub_group(const llvm::Instruction& call);

void replace_and_erase(llvm::Instruction& instruction, llvm::Value* replacement);
/// Gives the instruction's users what `change` makes from it, just after it.
void change_result(llvm::Instruction& instruction, llvm::function_ref<llvm::Value*(Builder&)> change);

/// A product or sum that no compiler may fuse with another.
void mark_own_rounding(llvm::Instruction& operation);
bool has_own_rounding(const llvm::Instruction& operation);

/// A trusted function of its operands' values. It is not inlined before the checks, and not checked.
void mark_opaque(llvm::Function& function);
bool is_opaque(const llvm::Function& function);
/// Each component of an opaque function's result depends on that component of its operands, unless it is
/// marked so.
void mark_mixing_components(llvm::Function& function);
bool mixes_components(const llvm::Function& function);

/// A vector load or store may stand for only some components, as in `p[i].x = 1`. 0 means all of them.
void set_components(llvm::Instruction& access, std::uint64_t mask);
std::uint64_t components_of(const llvm::Instruction& access);

/// A global variable's index among ProgramIR::variables.
void set_variable_index(llvm::GlobalVariable& global, std::size_t index);
std::optional<std::size_t> variable_index(const llvm::GlobalVariable& global);

/// Whether the load's only job is to keep the components that a store back to the same place does not change.
bool only_carries_over(const llvm::LoadInst& load);

/// True if the condition holds in any component.
llvm::Value* any_component(Builder& builder, llvm::Value* condition);

/// 1 for a scalar.
unsigned component_count(const llvm::Type* type);

}  // namespace kernscope::core::emulator
