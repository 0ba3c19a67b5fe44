// How Emitter reads and writes operands.

#include <fmt/format.h>

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "emulator/compiler/frontend/ptx/emit/special_registers.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Kind = Operand::Kind;

llvm::Value* as_integer(Builder& builder, llvm::Value* value) {
  return builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
}

llvm::Value* resized(Builder& builder, llvm::Value* value, llvm::Type* type, bool is_signed = false) {
  if (value->getType() == type) return value;
  return builder.CreateBitCast(
      builder.CreateIntCast(as_integer(builder, value), builder.getIntNTy(type->getScalarSizeInBits()),
                            is_signed),
      type);
}

/// `r`, or a component of a vector register, as in `v.x`. Null if the name is no register's.
llvm::AllocaInst* find_register(const Emitter& emitter, const Operand& operand) {
  const auto [name, letter] = llvm::StringRef(operand.name).split('.');
  const Symbol* symbol = emitter.scope.find(name.str());
  if (symbol == nullptr || !symbol->is_register()) return nullptr;
  if (symbol->cells.empty())
    emitter.unsupported(
        fmt::format("'{}' is an array of registers, a handle or outside any function", operand.name));
  if (letter.empty() && symbol->cells.size() == 1) return symbol->cells.front();
  const std::size_t component =
      letter.size() == 1 ? llvm::StringRef("xyzwrgba").find(letter) : llvm::StringRef::npos;
  if (component == llvm::StringRef::npos || symbol->cells.size() == 1 ||
      component % 4 >= symbol->cells.size()) {
    emitter.malformed(fmt::format("'{}' is not a scalar register or one lane of a vector", operand.name),
                      &operand);
  }
  return symbol->cells[component % 4];
}

void check_fit(const Emitter& emitter, const Operand& operand, const llvm::AllocaInst& cell, Type type) {
  const unsigned bits = cell.getAllocatedType()->getScalarSizeInBits();
  if (bits >= bits_of(type) && (bits == 1) == (type == Type::Pred)) return;
  emitter.malformed(
      fmt::format("'{}' {}, but this operand is .{}", operand.name,
                  bits == 1 ? "is a predicate" : fmt::format("has {} bits", bits), name_of(type)),
      &operand);
}

llvm::Value* read_constant(const Emitter& emitter, const Operand& constant, Type type) {
  Builder& builder = emitter.builder;
  llvm::Type* wanted = emitter.type_of(type);
  llvm::Value* bits = builder.getInt64(constant.bits);
  if (constant.kind == Kind::Integer) {
    if (type == Type::Pred) return builder.getInt1(constant.bits != 0);
    return kFloats.has(type) ? builder.CreateSIToFP(bits, wanted) : builder.CreateSExtOrTrunc(bits, wanted);
  }
  llvm::Value* real =
      resized(builder, bits, constant.kind == Kind::Single ? builder.getFloatTy() : builder.getDoubleTy());
  if (bits_of(type) != 32 && bits_of(type) != 64)
    emitter.malformed(fmt::format("a floating-point constant cannot be a .{}", name_of(type)), &constant);
  return builder.CreateBitCast(
      builder.CreateFPCast(real, bits_of(type) == 32 ? builder.getFloatTy() : builder.getDoubleTy()), wanted);
}

/// A variable's address, as an i64 that is narrow if asked, or if it is in shared memory and not to be
/// generic.
llvm::Value* address_of(const Emitter& emitter, const Operand& operand, bool generic, bool narrow = false) {
  Builder& builder = emitter.builder;
  const Symbol* symbol = emitter.scope.find(operand.name);
  if (symbol == nullptr) emitter.malformed(fmt::format("'{}' is not declared", operand.name), &operand);
  if (symbol->memory == nullptr) {
    const bool is_parameter =
        symbol->variable->space == StateSpace::Parameter && symbol->variable->type != Type::Handle;
    emitter.unsupported(fmt::format("'{}' is {}", operand.name,
                                    is_parameter
                                        ? "a parameter, used here as a variable"
                                        : "a texture, a surface or a private variable outside any function"));
  }
  llvm::Value* address = builder.CreatePtrToInt(symbol->memory, builder.getInt64Ty());
  return narrow || (symbol->variable->space == StateSpace::Shared && !generic) ? narrowed(builder, address)
                                                                               : address;
}

llvm::Value* plus(Builder& builder, llvm::Value* address, std::uint64_t offset) {
  return offset == 0
             ? address
             : builder.CreateAdd(address, builder.CreateTrunc(builder.getInt64(offset), address->getType()));
}

/// The distance of `name[index]` from `name`.
llvm::Value* element_offset(Emitter& emitter, const Operand& element) {
  const Variable& array = *emitter.scope.find(element.name)->variable;
  Operand index = element.elements.at(0);
  const std::uint64_t offset = std::exchange(index.bits, 0);
  const llvm::AllocaInst* cell = index.kind == Kind::Name ? find_register(emitter, index) : nullptr;
  llvm::Value* count = emitter.read(
      index, cell != nullptr && cell->getAllocatedType()->isIntegerTy(64) ? Type::S64 : Type::S32);
  Builder& builder = emitter.builder;
  return builder.CreateMul(plus(builder, builder.CreateSExt(count, builder.getInt64Ty()), offset),
                           builder.getInt64(bits_of(array.type) * array.components / 8));
}

llvm::Value* read_name(Emitter& emitter, const Operand& operand, Type type) {
  Builder& builder = emitter.builder;
  if (llvm::AllocaInst* cell = find_register(emitter, operand);
      cell != nullptr && operand.kind == Kind::Name) {
    check_fit(emitter, operand, *cell, type);
    return builder.CreateLoad(cell->getAllocatedType(), cell);
  }
  if (llvm::Value* special = read_special_register(emitter, operand.name)) return special;
  if (const auto* callee = emitter.scope.module.find_function(operand.name))
    return builder.getInt64(callee->address);
  llvm::Value* address = address_of(emitter, operand, false, bits_of(type) < 64);
  return operand.kind == Kind::Element ? builder.CreateAdd(address, element_offset(emitter, operand))
                                       : address;
}

/// The operands of `{a, b}`, or of a vector register.
std::vector<Operand> components_of(const Emitter& emitter, const Operand& vector, std::size_t count) {
  std::vector<Operand> components = vector.kind == Kind::Vector ? vector.elements : std::vector{vector};
  if (vector.kind == Kind::Name && count > 1 && count <= 4) {
    components.resize(count, vector);
    for (std::size_t component = 0; component < count; ++component)
      components[component].name += {'.', "xyzw"[component]};
  }
  if (components.size() != count)
    emitter.malformed(fmt::format("this operand must have {} elements, but has {}", count, components.size()),
                      &vector);
  return components;
}

}  // namespace

llvm::Value* narrowed(Builder& builder, llvm::Value* address) {
  return call_primitive(builder, Primitive::Narrow, {address}, builder.getInt64Ty());
}
llvm::Value* widened(Builder& builder, llvm::Value* address) {
  return call_primitive(builder, Primitive::Widen, {address}, builder.getInt64Ty());
}

llvm::Value* Emitter::read(const Operand& source, Type type) {
  if (source.kind == Kind::Integer || source.kind == Kind::Single || source.kind == Kind::Double)
    return read_constant(*this, source, type);
  if (source.kind == Kind::Vector && source.elements.size() == 1) return read(source.elements.front(), type);
  if (source.kind != Kind::Name && source.kind != Kind::Element)
    malformed("expected a register or a constant", &source);
  if (source.negated && type != Type::Pred) malformed("only a predicate can be negated here", &source);
  llvm::Value* value = read_name(*this, source, type);
  if (held && held->name == source.name && value->getType()->isIntegerTy(64)) {
    const auto offset = static_cast<std::uint64_t>(held->offset);
    llvm::Value* member = builder.getInt32(held->member);
    llvm::Value* start = pointer(plus(builder, value, -offset), StateSpace::Generic);
    start = call_primitive(builder, Primitive::Member, {start, member}, start->getType());
    value = plus(builder, builder.CreatePtrToInt(start, builder.getInt64Ty()), offset);
  }
  if (source.bits != 0) value = plus(builder, as_integer(builder, value), source.bits);
  value = resized(builder, value, type_of(type));
  return source.negated ? builder.CreateNot(value) : value;
}

void Emitter::write(const Operand& destination, Type type, llvm::Value* value) {
  if (destination.kind == Kind::Sink) return;
  if (destination.kind == Kind::Vector && destination.elements.size() == 1) {
    write(destination.elements.front(), type, value);
    return;
  }
  const bool is_name = destination.kind == Kind::Name && !destination.negated && destination.bits == 0;
  llvm::AllocaInst* cell = is_name ? find_register(*this, destination) : nullptr;
  if (cell == nullptr)
    malformed(is_name ? fmt::format("'{}' is not a declared register", destination.name)
                      : "the result must go to a register",
              &destination);
  check_fit(*this, destination, *cell, type);
  builder.CreateStore(resized(builder, value, cell->getAllocatedType(), kSigned.has(type)), cell);
}

Values Emitter::read_vector(std::size_t index, Type type, unsigned components) {
  Values values;
  for (const Operand& component : components_of(*this, operand(index), components))
    values.push_back(read(component, type));
  return values;
}

void Emitter::write_vector(std::size_t index, Type type, llvm::ArrayRef<llvm::Value*> values) {
  const std::vector<Operand> components = components_of(*this, operand(index), values.size());
  for (const auto [component, value] : llvm::zip(components, values)) write(component, type, value);
}

llvm::Value* Emitter::address(std::size_t index, StateSpace space) {
  const Operand& place = operand(index);
  if (place.kind == Kind::Element) {
    llvm::Value* start = address_of(*this, place, space == StateSpace::Generic);
    return builder.CreateAdd(start, element_offset(*this, place));
  }
  if (place.kind != Kind::Address || !place.elements.empty())
    malformed("expected an address, such as [%rd1+4]", &place);
  if (place.name.empty()) return builder.getInt64(place.bits);
  llvm::AllocaInst* cell = find_register(*this, place);
  if (cell == nullptr)
    return plus(builder, address_of(*this, place, space == StateSpace::Generic), place.bits);
  check_fit(*this, place, *cell, Type::B16);
  llvm::Value* sum =
      plus(builder, as_integer(builder, builder.CreateLoad(cell->getAllocatedType(), cell)), place.bits);
  return builder.CreateZExtOrTrunc(sum, builder.getInt64Ty());
}

llvm::Value* Emitter::pointer(llvm::Value* address, StateSpace space) {
  unsigned allowed = kAllSpaces;
  if (space == StateSpace::Global) allowed = space_bit(Space::Global) | space_bit(Space::Constant);
  if (space == StateSpace::Shared) {
    allowed = space_bit(Space::Local);
    address = narrowed(builder, address);
  }
  if (space != StateSpace::Generic && space != StateSpace::Global) address = widened(builder, address);
  return call_primitive(builder, Primitive::Address, {address, builder.getInt32(allowed)},
                        builder.getPtrTy());
}

}  // namespace kernscope::core::emulator::ptx
