#include "emulator/compiler/frontend/ptx/matrix/operands.hpp"

#include <fmt/format.h>

namespace kernscope::core::emulator::ptx {
namespace {

using matrix::Element;

Type register_type(Element element) {
  if (element == Element::F64) return Type::F64;
  return element == Element::F32 ? Type::F32 : Type::B32;
}

}  // namespace

void take_synchronisation(Emitter& emitter) {
  if (!emitter.take("sync")) emitter.malformed("a matrix instruction needs .sync");
  // Implied before ISA 6.3.
  emitter.take("aligned");
}

matrix::Dimensions take_shape(Emitter& emitter) {
  for (const auto& [m, n] : {std::pair(8U, 8U), {16, 8}, {16, 16}, {8, 32}, {32, 8}}) {
    for (unsigned k = 4; k <= 256; k *= 2) {
      if (emitter.take(fmt::format("m{}n{}k{}", m, n, k))) return {m, n, k};
    }
  }
  emitter.unsupported("its shape is unknown");
}

std::optional<Element> take_optional_element(Emitter& emitter) {
  const std::optional<std::size_t> index = emitter.take_one_of(
      {"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2", "s32", "s8", "u8", "s4", "u4", "b1"});
  return index ? std::optional(static_cast<Element>(*index)) : std::nullopt;
}

Element take_element(Emitter& emitter) {
  const std::optional<Element> element = take_optional_element(emitter);
  if (!element) emitter.unsupported("a type is missing or unknown");
  return *element;
}

bool take_column_major(Emitter& emitter) {
  const std::optional<std::size_t> layout = emitter.take_one_of({"row", "col"});
  if (!layout) emitter.malformed("a matrix needs the layout .row or .col");
  return *layout == 1;
}

void refuse_other_modifiers(const Emitter& emitter) {
  if (emitter.has_modifiers_left()) emitter.unsupported();
}

Values read_fragment(Emitter& emitter, std::size_t index, const matrix::Fragment& fragment) {
  Builder& builder = emitter.builder;
  const Type type = register_type(fragment.element);
  Values words;
  for (llvm::Value* value : emitter.read_vector(index, type, fragment.words * 32 / bits_of(type))) {
    llvm::Value* bits = builder.CreateBitCast(value, builder.getIntNTy(bits_of(type)));
    words.push_back(builder.CreateTrunc(bits, builder.getInt32Ty()));
    if (type == Type::F64)
      words.push_back(builder.CreateTrunc(builder.CreateLShr(bits, 32), builder.getInt32Ty()));
  }
  return words;
}

void write_fragment(Emitter& emitter, std::size_t index, const matrix::Fragment& fragment,
                    llvm::ArrayRef<llvm::Value*> words) {
  Builder& builder = emitter.builder;
  const Type type = register_type(fragment.element);
  Values values;
  for (unsigned word = 0; word < fragment.words; word += bits_of(type) / 32) {
    llvm::Value* bits = words[word % words.size()];
    if (type == Type::F64) {
      bits =
          builder.CreateOr(builder.CreateZExt(bits, builder.getInt64Ty()),
                           builder.CreateShl(builder.CreateZExt(words[word + 1], builder.getInt64Ty()), 32));
    }
    values.push_back(builder.CreateBitCast(bits, emitter.type_of(type)));
  }
  emitter.write_vector(index, type, values);
}

}  // namespace kernscope::core::emulator::ptx
