// The video instructions: SIMD ones on the two halves or four bytes of a word, and scalar ones on one part.

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// A register and the components that a suffix such as `.b3210` names, the lowest first.
struct Selection {
  Operand word;
  llvm::SmallVector<unsigned, 4> components;
};

/// `r.b1` is "r" and "b1"; a name without such a suffix is left whole.
std::pair<Operand, llvm::StringRef> split_suffix(const Operand& operand) {
  const auto [name, suffix] = llvm::StringRef(operand.name).rsplit('.');
  if (suffix.size() < 2 || (suffix[0] != 'b' && suffix[0] != 'h')) return {operand, ""};
  Operand word = operand;
  word.name = name;
  return {word, suffix};
}

/// Without a suffix, `count` components from `first`. None may reach `limit`.
Selection selection_of(const Emitter& emitter, std::size_t index, unsigned count, unsigned first,
                       unsigned limit) {
  const auto [word, suffix] = split_suffix(emitter.operand(index));
  if (suffix.empty()) return {word, llvm::to_vector<4>(llvm::seq(first, first + count))};
  Selection selection{word};
  for (const char digit : llvm::reverse(suffix.drop_front())) selection.components.push_back(digit - '0');
  if (suffix[0] != (count == 2 ? 'h' : 'b') || *llvm::max_element(selection.components) >= limit ||
      (index > 0 && selection.components.size() != count))
    emitter.malformed("this is not a valid choice of lanes", &emitter.operand(index));
  return selection;
}

/// `combine` gets and gives i32 values. Its results replace components of c, or with .add are added to c.
void emit_video_components(Emitter& emitter, unsigned count,
                           llvm::function_ref<Value*(Value*, Value*)> combine) {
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
  for (const unsigned component : result.components) {
    Value* first = extend(builder, sources[left.components[component]], 32, left_is_signed);
    Value* value = combine(first, extend(builder, sources[right.components[component]], 32, right_is_signed));
    if (accumulates) {
      parts[0] = builder.CreateAdd(parts[0], value);
    } else {
      parts[component] = builder.CreateTrunc(value, parts[component]->getType());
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
  emit_video_components(emitter, kCount, [&](Value* a, Value* b) {
    Value* result = kCombine(emitter.builder, a, b);
    return saturates ? saturate(emitter.builder, result, 32 / kCount, to_signed) : result;
  });
}

template <unsigned kCount>
void emit_comparison(Emitter& emitter) {
  const llvm::CmpInst::Predicate predicate = take_comparison(emitter, Type::S32);
  emit_video_components(emitter, kCount, [&](Value* a, Value* b) {
    return extend(emitter.builder, emitter.builder.CreateICmp(predicate, a, b), 32, false);
  });
}

/// The byte or half that a scalar instruction's operand names, as one of `count` parts of `word`.
struct Part {
  Operand word;
  unsigned count = 1;
  unsigned index = 0;
};

Part part_of(const Emitter& emitter, std::size_t index) {
  const auto [word, suffix] = split_suffix(emitter.operand(index));
  if (suffix.empty()) return {word};
  const Part part{word, suffix[0] == 'h' ? 2U : 4U, static_cast<unsigned>(suffix[1] - '0')};
  if (suffix.size() != 2 || part.index >= part.count)
    emitter.malformed("this is not a byte or half of a word", &emitter.operand(index));
  return part;
}

/// As an i64. Only vmad's operands may be negated.
Value* read_part(Emitter& emitter, std::size_t index, Type type) {
  Builder& builder = emitter.builder;
  Part part = part_of(emitter, index);
  const bool negated = emitter.instruction.opcode == "vmad" && std::exchange(part.word.negated, false);
  Value* value = split(builder, emitter.read(part.word, type), part.count)[part.index];
  value = extend(builder, value, 64, is_signed(type));
  return negated ? builder.CreateNeg(value) : value;
}

/// Writes the low word of `result`, after adding it to c or merging it into c if the instruction says so.
void write_part(Emitter& emitter, Value* result, bool accumulates) {
  Builder& builder = emitter.builder;
  const Part part = part_of(emitter, 0);
  if (emitter.take_one_of({"sat", "min", "max", "shr7", "shr15"}) || (part.count == 2 && part.index == 1))
    emitter.unsupported("for this form, sm_90 does not do what the ISA says");
  emitter.expect_operands(accumulates || part.count > 1 ? 4 : 3);
  if (accumulates) result = builder.CreateAdd(result, read_part(emitter, 3, Type::U32));
  Values parts = part.count > 1 ? split(builder, emitter.read(3, Type::B32), part.count) : Values(1);
  parts[part.index] = extend(builder, result, 32 / part.count, false);
  emitter.write(part.word, Type::B32, join(builder, parts));
}

std::array<Value*, 2> take_scalar_sources(Emitter& emitter) {
  return {read_part(emitter, 1, emitter.take_type(kWords)), read_part(emitter, 2, emitter.take_type(kWords))};
}

template <auto kCombine>
void emit_scalar(Emitter& emitter) {
  emitter.take_type(kWords);
  const auto [a, b] = take_scalar_sources(emitter);
  write_part(emitter, kCombine(emitter.builder, a, b), emitter.take("add"));
}

template <llvm::Instruction::BinaryOps kShift>
void emit_scalar_shift(Emitter& emitter) {
  emitter.take_type(kWords);
  const auto [value, amount] = take_scalar_sources(emitter);
  write_part(emitter, emitter.builder.CreateBinOp(kShift, value, take_limited_amount(emitter, amount)),
             emitter.take("add"));
}

void emit_scalar_comparison(Emitter& emitter) {
  const auto [a, b] = take_scalar_sources(emitter);
  Value* holds = emitter.builder.CreateICmp(take_comparison(emitter, Type::S32), a, b);
  write_part(emitter, extend(emitter.builder, holds, 64, false), emitter.take("add"));
}

void emit_vmad(Emitter& emitter) {
  emitter.take_type(kWords);
  const auto [a, b] = take_scalar_sources(emitter);
  Value* product = emitter.builder.CreateMul(a, b);
  write_part(emitter,
             emitter.take("po") ? emitter.builder.CreateAdd(product, integer_like(product, 1)) : product,
             true);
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

      {"vadd", emit_scalar<sum>}, {"vsub", emit_scalar<difference>}, {"vabsdiff", emit_scalar<distance>},
      {"vmin", emit_scalar<least>}, {"vmax", emit_scalar<greatest>},
      {"vshl", emit_scalar_shift<llvm::Instruction::Shl>}, {"vshr", emit_scalar_shift<llvm::Instruction::AShr>},
      {"vset", emit_scalar_comparison}, {"vmad", emit_vmad},
  };
  // clang-format on
}

}  // namespace kernscope::core::emulator::ptx
