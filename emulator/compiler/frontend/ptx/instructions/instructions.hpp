#pragma once

#include <stdexcept>
#include <vector>

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// The instruction families in this folder, one for each instructions_*.cpp, and what they share.
namespace kernscope::core::emulator::ptx {

/// Thrown for an instruction that matters only if a launched kernel can reach it.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::vector<Opcode> move_opcodes();
std::vector<Opcode> memory_opcodes();
std::vector<Opcode> atomic_opcodes();
std::vector<Opcode> control_opcodes();
std::vector<Opcode> call_opcodes();
std::vector<Opcode> warp_opcodes();

/// Finds the instruction's row and emits it, without its guard.
void emit_instruction(Emitter& emitter);

/// "ld.global.f32"
std::string full_name(const Instruction& instruction);

inline constexpr Types kStorable = kUntyped | kUnsigned | kSigned | kFloats | kHalves;

llvm::Value* narrowed(Builder& builder, llvm::Value* address);
llvm::Value* widened(Builder& builder, llvm::Value* address);

/// The `.sem` and `.scope` modifiers.
std::optional<Order> take_order(Emitter& emitter);
Scope take_scope(Emitter& emitter);
/// Takes the modifiers that only steer caches. Returns how many operands they add.
std::size_t take_cache_hints(Emitter& emitter);
/// Makes the load, store or update that follows an atomic of this order and scope.
void announce_atomic(Builder& builder, Order order, Scope scope, llvm::Function* combiner = nullptr);

llvm::Value* call_service(Builder& builder, Service service, llvm::ArrayRef<llvm::Value*> operands = {},
                          bool has_result = false);

}  // namespace kernscope::core::emulator::ptx
