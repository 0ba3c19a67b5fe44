#pragma once

#include <vector>

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// The instruction families in this folder, one for each file, and what they share.
namespace kernscope::core::emulator::ptx {

std::vector<Opcode> move_opcodes();
std::vector<Opcode> memory_opcodes();
std::vector<Opcode> atomic_opcodes();
std::vector<Opcode> control_opcodes();
std::vector<Opcode> call_opcodes();
std::vector<Opcode> warp_opcodes();

inline constexpr Types kStorable = kUntyped | kUnsigned | kSigned | kFloats | kHalves;

/// The `.sem` and `.scope` modifiers.
std::optional<Order> take_order(Emitter& emitter);
Scope take_scope(Emitter& emitter);
/// Takes the modifiers that only steer caches. Returns how many operands they add.
std::size_t take_cache_hints(Emitter& emitter);
/// Makes the load, store or update that follows an atomic of this order and scope.
void announce_atomic(Builder& builder, Order order, Scope scope, llvm::Function* combiner = nullptr);

}  // namespace kernscope::core::emulator::ptx
