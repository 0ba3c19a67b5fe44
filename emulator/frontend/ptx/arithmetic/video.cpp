// The SIMD video instructions, which work on the two halves or four bytes of a word.

#include "emulator/frontend/ptx/arithmetic/comparison.hpp"
#include "emulator/frontend/ptx/arithmetic/families.hpp"
#include "emulator/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::emulator::ptx {
namespace {

using llvm::Value;

/// A register and the lanes that a suffix such as `.b3210` names, the lowest first.
struct Selection {
  Operand word;
  llvm::SmallVector<unsigned, 4> lanes;
};

/// Without a suffix, `count` lanes from `first`. None may reach `limit`.
Selection selection_of(const Emitter& emitter, std::size_t index, unsigned count, unsigned first,
                       unsigned limit) {
  Selection selection{emitter.operand(index)};
  const auto [name, suffix] = llvm::StringRef(emitter.operand(index).name).rsplit('.');
  if (!suffix.starts_with(count == 2 ? "h" : "b") || suffix.size() < 2) {
    llvm::append_range(selection.lanes, llvm::seq(first, first + count));
    return selection;
  }
  selection.word.name = name;
  for (const char digit : llvm::reverse(suffix.drop_front())) selection.lanes.push_back(digit - '0');
  if (*llvm::max_element(selection.lanes) >= limit || (index > 0 && selection.lanes.size() != count))
    emitter.malformed("this is not a valid choice of lanes", &emitter.operand(index));
  return selection;
}

/// `combine` gets and gives i32 values. Its results replace lanes of c, or with .add are added to c.
void emit_by_lane(Emitter& emitter, unsigned count, llvm::function_ref<Value*(Value*, Value*)> combine) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(4);
  const bool left_is_signed = is_signed(emitter.take_type(kWords));
  const bool right_is_signed = is_signed(emitter.take_type(kWords));
  const Selection result = selection_of(emitter, 0, count, 0, count);
  const Selection left = selection_of(emitter, 1, count, 0, 2 * count);
  const Selection right = selection_of(emitter, 2, count, count, 2 * count);
  Values sources = split(builder, emitter.read(left.word, Type::B32), count);
  sources.append(split(builder, emitter.read(right.word, Type::B32), count));
  const bool accumulates = emitter.take("add");
  Values parts = split(builder, emitter.read(3, Type::B32), accumulates ? 1 : count);
  for (const unsigned lane : result.lanes) {
    Value* first = extend(builder, sources[left.lanes[lane]], 32, left_is_signed);
    Value* value = combine(first, extend(builder, sources[right.lanes[lane]], 32, right_is_signed));
    if (accumulates) {
      parts[0] = builder.CreateAdd(parts[0], value);
    } else {
      parts[lane] = builder.CreateTrunc(value, parts[lane]->getType());
    }
  }
  emitter.write(result.word, Type::B32, join(builder, parts));
}

Value* sum(Builder& builder, Value* a, Value* b) { return builder.CreateAdd(a, b); }
Value* difference(Builder& builder, Value* a, Value* b) { return builder.CreateSub(a, b); }

Value* distance(Builder& builder, Value* a, Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, builder.CreateSub(a, b), builder.getFalse());
}

/// Halves round away from zero.
Value* average(Builder& builder, Value* a, Value* b) {
  Value* total = builder.CreateAdd(a, b);
  return builder.CreateAShr(
      builder.CreateAdd(total, extend(builder, builder.CreateIsNotNeg(total), 32, false)), 1);
}

Value* least(Builder& builder, Value* a, Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
}

Value* greatest(Builder& builder, Value* a, Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b);
}

template <auto kCombine, unsigned kCount>
void emit_arithmetic(Emitter& emitter) {
  const bool to_signed = is_signed(emitter.take_type(kWords));
  const bool saturates = emitter.take("sat");
  emit_by_lane(emitter, kCount, [&](Value* a, Value* b) {
    Value* result = kCombine(emitter.builder, a, b);
    return saturates ? saturate(emitter.builder, result, 32 / kCount, to_signed) : result;
  });
}

template <unsigned kCount>
void emit_comparison(Emitter& emitter) {
  const llvm::CmpInst::Predicate predicate = take_comparison(emitter, Type::S32);
  emit_by_lane(emitter, kCount, [&](Value* a, Value* b) {
    return extend(emitter.builder, emitter.builder.CreateICmp(predicate, a, b), 32, false);
  });
}

}  // namespace

std::vector<Opcode> video_opcodes() {
  // clang-format off
  return {
      {"vadd2", emit_arithmetic<sum, 2>},          {"vadd4", emit_arithmetic<sum, 4>},
      {"vsub2", emit_arithmetic<difference, 2>},   {"vsub4", emit_arithmetic<difference, 4>},
      {"vabsdiff2", emit_arithmetic<distance, 2>}, {"vabsdiff4", emit_arithmetic<distance, 4>},
      {"vavrg2", emit_arithmetic<average, 2>},     {"vavrg4", emit_arithmetic<average, 4>},
      {"vmin2", emit_arithmetic<least, 2>},        {"vmin4", emit_arithmetic<least, 4>},
      {"vmax2", emit_arithmetic<greatest, 2>},     {"vmax4", emit_arithmetic<greatest, 4>},
      {"vset2", emit_comparison<2>},               {"vset4", emit_comparison<4>},
  };
  // clang-format on
}

}  // namespace kernscope::emulator::ptx
