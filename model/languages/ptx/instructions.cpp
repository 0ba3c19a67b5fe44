#include "model/languages/ptx/constants.hpp"
#include "model/languages/ptx/grammar.hpp"

namespace kernscope::core::ptx {
namespace {

Operand read_operand(Reader& reader);

/// The operands up to and including `close`.
std::vector<Operand> read_elements(Reader& reader, std::string_view close) {
  std::vector<Operand> elements;
  do {
    elements.push_back(read_operand(reader));
  } while (reader.accept(","));
  reader.expect(close);
  return elements;
}

/// With its selectors: `%tid.x`, `%r1.b0`.
std::string read_name(Reader& reader) {
  std::string name = reader.name("a name");
  while (reader.sees(Token::Kind::Directive) && reader.peek().joined) name += reader.take().text;
  return name;
}

void read_address(Reader& reader, Operand& address) {
  address.kind = Operand::Kind::Address;
  if (sees_name(reader)) {
    address.name = read_name(reader);
    address.bits = read_offset(reader);
  } else {
    address.bits = read_integer(reader);
  }
  if (reader.accept(",")) {
    address.elements = read_elements(reader, "]");
  } else {
    reader.expect("]");
  }
  // It promises that the host sees the variable at the same address, which changes nothing for a kernel.
  reader.accept(".unified");
}

void read_named(Reader& reader, Operand& operand) {
  operand.name = read_name(reader);
  if (!reader.accept("[")) {
    operand.kind = Operand::Kind::Name;
    operand.bits = read_offset(reader);
    return;
  }
  Operand index = read_operand(reader);
  if (index.negated || (index.kind != Operand::Kind::Integer && index.kind != Operand::Kind::Name)) {
    reader.fail(index.at, "an array's index must be an integer, or a register with an optional offset");
  }
  reader.expect("]");
  operand.kind = Operand::Kind::Element;
  operand.elements.push_back(std::move(index));
}

void read_immediate(Reader& reader, Operand& operand) {
  if (reader.sees(Token::Kind::End) || reader.sees(Token::Kind::Directive) || reader.sees(";") ||
      reader.sees(",")) {
    reader.fail_expected("an operand");
  }
  const Constant value = read_constant(reader);
  operand.bits = value.bits;
  operand.kind = Operand::Kind::Integer;
  if (value.kind == Constant::Kind::Single) operand.kind = Operand::Kind::Single;
  if (value.kind == Constant::Kind::Double) operand.kind = Operand::Kind::Double;
}

bool sees_negated_name(Reader& reader) {
  if (!reader.sees("!") && !reader.sees("-")) return false;
  const Token& second = reader.peek_second();
  return second.kind == Token::Kind::Word && second.text != "WARP_SZ";
}

Operand read_operand(Reader& reader) {
  const Reader::Nested nested(reader);
  Operand operand{.at = reader.peek().at};
  if (reader.accept("_")) return operand;
  if (reader.accept("[")) {
    read_address(reader, operand);
  } else if (reader.accept("{")) {
    operand.kind = Operand::Kind::Vector;
    operand.elements = read_elements(reader, "}");
  } else if (sees_negated_name(reader)) {
    reader.take();
    operand.negated = true;
    read_named(reader, operand);
  } else if (sees_name(reader)) {
    read_named(reader, operand);
  } else {
    read_immediate(reader, operand);
  }
  return operand;
}

/// Outside a call, a parenthesis starts a constant expression.
Operand read_outer_operand(Reader& reader, bool in_call) {
  Operand outer{.at = reader.peek().at};
  if (in_call && reader.accept("(")) {
    outer.kind = Operand::Kind::List;
    if (!reader.accept(")")) outer.elements = read_elements(reader, ")");
    return outer;
  }
  Operand first = read_operand(reader);
  if (!reader.accept("|")) return first;
  outer.kind = Operand::Kind::Pair;
  outer.elements.push_back(std::move(first));
  outer.elements.push_back(read_operand(reader));
  return outer;
}

}  // namespace

Instruction read_instruction(Reader& reader) {
  Instruction instruction{.at = reader.peek().at};
  if (reader.accept("@")) {
    Operand guard{.kind = Operand::Kind::Name, .at = reader.peek().at};
    guard.negated = reader.accept("!");
    guard.name = reader.name("a predicate");
    instruction.guard = std::move(guard);
  }
  instruction.opcode = reader.name("an instruction");
  while (reader.sees(Token::Kind::Directive))
    instruction.modifiers.emplace_back(reader.take().text.substr(1));
  if (reader.accept(";")) return instruction;
  if (reader.sees("}")) reader.fail_expected("';'");
  do {
    instruction.operands.push_back(read_outer_operand(reader, instruction.opcode == "call"));
  } while (reader.accept(","));
  if (!reader.accept(";")) reader.fail_expected("',' or ';'");
  return instruction;
}

}  // namespace kernscope::core::ptx
