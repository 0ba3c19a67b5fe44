// Branches, and the ways in which a thread ends.

#include <fmt/format.h>

#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

llvm::BasicBlock* label_named(const Emitter& emitter, const std::string& name, const Operand& culprit) {
  llvm::BasicBlock* block = emitter.scope.find_label(name);
  if (block == nullptr)
    emitter.malformed(name.empty() ? "expected a label" : fmt::format("there is no label '{}'", name),
                      &culprit);
  return block;
}

void branch(Emitter& emitter) {
  emitter.take("uni");
  emitter.expect_operands(1);
  emitter.builder.CreateBr(label_named(emitter, emitter.operand(0).name, emitter.operand(0)));
  emitter.scope.end_block();
}

void end_with(Emitter& emitter, Primitive primitive) {
  call_primitive(emitter.builder, primitive);
  emitter.builder.CreateUnreachable();
  emitter.scope.end_block();
}

void branch_by_index(Emitter& emitter) {
  emitter.take("idx");
  emitter.take("uni");
  emitter.expect_operands(2);
  const TargetList* list = emitter.scope.find_targets(emitter.operand(1).name);
  if (list == nullptr) emitter.malformed("expected the name of a .branchtargets list", &emitter.operand(1));
  Builder& builder = emitter.builder;
  auto* beyond = llvm::BasicBlock::Create(builder.getContext(), "", &emitter.scope.function);
  llvm::SwitchInst* table = builder.CreateSwitch(emitter.read(0, Type::U32), beyond);
  for (const auto [index, name] : llvm::enumerate(list->targets))
    table->addCase(builder.getInt32(index), label_named(emitter, name, emitter.operand(1)));
  builder.SetInsertPoint(beyond);
  end_with(emitter, Primitive::Trap);
}

void leave_function(Emitter& emitter) {
  emitter.take("uni");
  emitter.expect_operands(0);
  emitter.builder.CreateBr(emitter.scope.returning);
  emitter.scope.end_block();
}

void leave_kernel(Emitter& emitter) {
  emitter.expect_operands(0);
  end_with(emitter, Primitive::Exit);
}

void trap(Emitter& emitter) {
  emitter.expect_operands(0);
  end_with(emitter, Primitive::Trap);
}

/// A sleep may take no time, and a loop that waits for memory steps aside by itself.
void sleep(Emitter& emitter) {
  emitter.expect_operands(1);
  emitter.read(0, emitter.take_type({Type::U32}));
}

void signal_profiler(Emitter& emitter) {
  emitter.take("mask");
  emitter.expect_operands(1);
}

/// The earlier launch has always ended, so these matter only to the search for races with it.
void order_launches(Emitter& emitter) {
  const bool waits = emitter.take_one_of({"wait", "launch_dependents"}) == 0;
  emitter.expect_operands(0);
  call_primitive(emitter.builder, Primitive::LaunchOrder,
                 {operand(emitter.builder, waits ? LaunchOrder::Wait : LaunchOrder::Trigger)});
}

}  // namespace

std::vector<Opcode> control_opcodes() {
  return {{"bra", branch},
          {"brx", branch_by_index},
          {"ret", leave_function},
          {"exit", leave_kernel},
          {"trap", trap},
          {"brkpt", trap},
          {"nanosleep", sleep},
          {"pmevent", signal_profiler},
          {"griddepcontrol", order_launches}};
}

}  // namespace kernscope::core::emulator::ptx
