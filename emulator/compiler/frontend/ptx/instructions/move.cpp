// mov, and the conversions between address spaces.

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

Type part_type(const Emitter& emitter, Type whole, const Operand& parts) {
  for (const Type type : {Type::B8, Type::B16, Type::B32, Type::B64}) {
    if (bits_of(type) * parts.elements.size() == bits_of(whole)) return type;
  }
  emitter.malformed("the value cannot be divided into this many parts", &parts);
}

void pack(Emitter& emitter, Type type) {
  Builder& builder = emitter.builder;
  const Type part = part_type(emitter, type, emitter.operand(1));
  llvm::Value* whole = nullptr;
  for (const auto [index, element] : llvm::enumerate(emitter.operand(1).elements)) {
    llvm::Value* bits = builder.CreateZExt(emitter.read(element, part), builder.getIntNTy(bits_of(type)));
    whole = index == 0 ? bits : builder.CreateOr(whole, builder.CreateShl(bits, index * bits_of(part)));
  }
  emitter.write(0, type, whole);
}

void unpack(Emitter& emitter, Type type) {
  Builder& builder = emitter.builder;
  const Type part = part_type(emitter, type, emitter.operand(0));
  llvm::Value* whole = builder.CreateBitCast(emitter.read(1, type), builder.getIntNTy(bits_of(type)));
  for (const auto [index, element] : llvm::enumerate(emitter.operand(0).elements)) {
    emitter.write(element, part,
                  builder.CreateTrunc(index == 0 ? whole : builder.CreateLShr(whole, index * bits_of(part)),
                                      emitter.type_of(part)));
  }
}

void move(Emitter& emitter) {
  const unsigned components = emitter.take_components();
  const Type type = emitter.take_type(kStorable | Types{Type::Pred});
  emitter.expect_operands(2);
  if (components == 1 && emitter.operand(0).elements.size() > 1) {
    unpack(emitter, type);
  } else if (components == 1 && emitter.operand(1).elements.size() > 1) {
    pack(emitter, type);
  } else {
    emitter.write_vector(0, type, emitter.read_vector(1, type, components));
  }
}

// Only shared addresses differ from generic ones, but any but a global one may have been cut to 32 bits.
void convert_address(Emitter& emitter) {
  const bool from_generic = emitter.take("to");
  const StateSpace space = emitter.take_space();
  const Type type = emitter.take_type({Type::U64});
  emitter.expect_operands(2);
  if (space == StateSpace::Generic) emitter.malformed("it needs a state space, such as .global");
  llvm::Value* address = emitter.read(1, type);
  if (space == StateSpace::Shared) address = narrowed(emitter.builder, address);
  if (space != StateSpace::Global && !from_generic) address = widened(emitter.builder, address);
  emitter.write(0, type, address);
}

void test_space(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const StateSpace tested = emitter.take_space();
  emitter.expect_operands(2);
  if (tested == StateSpace::Generic || tested == StateSpace::Parameter) emitter.unsupported();
  Space space = tested == StateSpace::Global ? Space::Global : Space::Constant;
  if (tested == StateSpace::Shared) space = Space::Local;
  if (tested == StateSpace::Local) space = Space::Private;
  llvm::Value* pointer = emitter.pointer(emitter.read(1, Type::U64), StateSpace::Generic);
  llvm::Value* actual = call_primitive(builder, Primitive::SpaceOf, {pointer}, builder.getInt32Ty());
  emitter.write(0, Type::Pred, builder.CreateICmpEQ(actual, operand(builder, space)));
}

}  // namespace

std::vector<Opcode> move_opcodes() {
  return {{"mov", move}, {"cvta", convert_address}, {"isspacep", test_space}};
}

}  // namespace kernscope::core::emulator::ptx
