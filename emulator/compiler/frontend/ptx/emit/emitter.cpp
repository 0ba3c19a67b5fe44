// An instruction's modifiers, and the services that are not about operands.

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

#include <fmt/format.h>

#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::ptx {

llvm::Type* llvm_type(llvm::LLVMContext& context, Type type) {
  if (type == Type::F32) return llvm::Type::getFloatTy(context);
  return type == Type::F64 ? llvm::Type::getDoubleTy(context) : llvm::Type::getIntNTy(context, bits_of(type));
}

std::string full_name(const Instruction& instruction) {
  return instruction.modifiers.empty()
             ? instruction.opcode
             : fmt::format("{}.{}", instruction.opcode, fmt::join(instruction.modifiers, "."));
}

Emitter::Emitter(FunctionScope& scope, const Instruction& instruction)
    : builder(scope.builder),
      scope(scope),
      instruction(instruction),
      modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

const Module& Emitter::module() const { return scope.module.module; }

bool Emitter::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<std::size_t> Emitter::take_one_of(llvm::ArrayRef<std::string_view> choices) {
  auto* found = std::find_first_of(modifiers_.begin(), modifiers_.end(), choices.begin(), choices.end());
  if (found == modifiers_.end()) return std::nullopt;
  const std::size_t index = llvm::find(choices, *found) - choices.begin();
  modifiers_.erase(found);
  return index;
}

Type Emitter::take_type(Types allowed) {
  for (const std::string_view& modifier : modifiers_) {
    const auto type = find_type(modifier);
    if (!type) continue;
    if (!allowed.has(*type)) unsupported();
    modifiers_.erase(&modifier);
    return *type;
  }
  // What is left may be a type of a later GPU.
  if (has_modifiers_left()) unsupported();
  malformed("it needs a type, such as .u32");
}

StateSpace Emitter::take_space() {
  // Without a cluster launch, which is refused, a cluster is one block.
  if (take_one_of({"shared", "shared::cta", "shared::cluster"})) return StateSpace::Shared;
  if (take_one_of({"param", "param::entry", "param::func"})) return StateSpace::Parameter;
  if (take("global")) return StateSpace::Global;
  if (take("local")) return StateSpace::Local;
  return take("const") ? StateSpace::Constant : StateSpace::Generic;
}

unsigned Emitter::take_components() {
  const auto index = take_one_of({"v2", "v4", "v8"});
  return index ? 2U << *index : 1;
}

void Emitter::expect_operands(std::size_t least, std::size_t most) const {
  most = std::max(least, most);
  if (operand_count() >= least && operand_count() <= most) return;
  malformed(fmt::format("it takes {}{}, but has {}", least == most ? "" : fmt::format("{} to ", least),
                        counted(most, "operand"), operand_count()));
}

const Operand& Emitter::operand(std::size_t index) const {
  if (index >= operand_count()) malformed(fmt::format("it needs at least {}", counted(index + 1, "operand")));
  return instruction.operands[index];
}

std::uint64_t Emitter::constant(std::size_t index) const {
  if (operand(index).kind != Operand::Kind::Integer)
    malformed("this operand must be an integer constant", &operand(index));
  return operand(index).bits;
}

std::array<Operand, 2> Emitter::pair(std::size_t index) const {
  const Operand& both = operand(index);
  if (both.kind == Operand::Kind::Pair) return {both.elements.at(0), both.elements.at(1)};
  return {both, Operand{}};
}

llvm::Value* Emitter::canonical(llvm::Value* single) {
  // The passes do not look into opaque functions.
  if (is_opaque(*builder.GetInsertBlock()->getParent()))
    return replace_nan(builder, single, builder.getInt32(kCanonicalNan));
  return call_primitive(builder, Primitive::Canonical, {single}, single->getType());
}

llvm::AllocaInst* Emitter::carry_flag() { return scope.carry_flag(); }

Values Emitter::warp_op(WarpOp op, std::uint32_t form, llvm::Value* mask, llvm::ArrayRef<llvm::Value*> inputs,
                        unsigned outputs) {
  Values operands{emulator::operand(builder, op), builder.getInt32(form), mask};
  llvm::append_range(operands, inputs);
  llvm::Value* words = call_primitive(builder, Primitive::WarpOp, operands,
                                      llvm::ArrayType::get(builder.getInt32Ty(), outputs));
  Values results;
  for (unsigned word = 0; word < outputs; ++word) results.push_back(builder.CreateExtractValue(words, word));
  return results;
}

void Emitter::when(llvm::Value* condition, llvm::function_ref<void()> body) {
  llvm::BasicBlock* next = builder.GetInsertBlock()->getNextNode();
  auto* taken = llvm::BasicBlock::Create(builder.getContext(), "", &scope.function, next);
  auto* after = llvm::BasicBlock::Create(builder.getContext(), "", &scope.function, next);
  builder.CreateCondBr(condition, taken, after);
  builder.SetInsertPoint(taken);
  body();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

void Emitter::unsupported(std::string_view why) const {
  throw Unsupported(fmt::format("the PTX instruction '{}' is not supported{}{}", full_name(instruction),
                                why.empty() ? "" : ": ", why));
}

void Emitter::malformed(const std::string& problem, const Operand* culprit) const {
  throw InputError(module().where(culprit != nullptr ? culprit->at : instruction.at),
                   fmt::format("in '{}': {}", full_name(instruction), problem));
}

}  // namespace kernscope::core::emulator::ptx
