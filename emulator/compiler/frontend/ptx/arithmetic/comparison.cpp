// Comparison and selection.

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/formats.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Predicate = llvm::CmpInst::Predicate;

constexpr Types kSelectable = kBitTypes | kIntegers | kFloats;

struct Operator {
  std::string_view name;
  Predicate predicate;
};

constexpr auto kIntegerOperators = std::to_array<Operator>({
    {"eq", Predicate::ICMP_EQ},
    {"ne", Predicate::ICMP_NE},
    {"lt", Predicate::ICMP_SLT},
    {"le", Predicate::ICMP_SLE},
    {"gt", Predicate::ICMP_SGT},
    {"ge", Predicate::ICMP_SGE},
    {"lo", Predicate::ICMP_ULT},
    {"ls", Predicate::ICMP_ULE},
    {"hi", Predicate::ICMP_UGT},
    {"hs", Predicate::ICMP_UGE},
});

constexpr auto kFloatOperators = std::to_array<Operator>({
    {"eq", Predicate::FCMP_OEQ},
    {"ne", Predicate::FCMP_ONE},
    {"lt", Predicate::FCMP_OLT},
    {"le", Predicate::FCMP_OLE},
    {"gt", Predicate::FCMP_OGT},
    {"ge", Predicate::FCMP_OGE},
    {"equ", Predicate::FCMP_UEQ},
    {"neu", Predicate::FCMP_UNE},
    {"ltu", Predicate::FCMP_ULT},
    {"leu", Predicate::FCMP_ULE},
    {"gtu", Predicate::FCMP_UGT},
    {"geu", Predicate::FCMP_UGE},
    {"num", Predicate::FCMP_ORD},
    {"nan", Predicate::FCMP_UNO},
});

/// Compares operands 1 and 2, component by component.
Values compare(Emitter& emitter, Type type) {
  const Predicate predicate = take_comparison(emitter, type);
  const bool flushes = take_flush(emitter, type);
  const auto read = [&](std::size_t index) {
    return kReals.has(type) ? read_components(emitter, index, type, flushes)
                            : Values{emitter.read(index, type)};
  };
  Values components = read(1);
  for (const auto [left, right] : llvm::zip(components, read(2)))
    left = emitter.builder.CreateCmp(predicate, left, right);
  return components;
}

/// Applies .and, .or or .xor with operand 3, if the instruction has one.
void combine(Emitter& emitter, Values& truths) {
  const auto boolean = take_boolean(emitter);
  emitter.expect_operands(boolean ? 4 : 3);
  if (!boolean) return;
  Value* other = emitter.read(3, Type::Pred);
  for (Value*& truth : truths) truth = emitter.builder.CreateBinOp(*boolean, truth, other);
}

void emit_setp(Emitter& emitter) {
  Values truths = compare(emitter, emitter.take_type(kSelectable | kHalves));
  const std::array<Operand, 2> destinations = emitter.pair(0);
  if (truths.size() == 1 && destinations[1].kind != Operand::Kind::Sink)
    truths.push_back(emitter.builder.CreateNot(truths[0]));
  combine(emitter, truths);
  for (const auto [destination, truth] : llvm::zip(destinations, truths))
    emitter.write(destination, Type::Pred, truth);
}

void emit_set(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const Type result = emitter.take_type(kWords | kHalves | Types{Type::U16, Type::S16, Type::F32});
  const Type source = emitter.take_type(kSelectable | kHalves);
  if (kReals.has(result) ? components_in(result) != components_in(source)
                         : bits_of(result) < 16 * components_in(source))
    emitter.malformed("the result's type does not suit the type compared");
  Values components = compare(emitter, source);
  combine(emitter, components);
  for (Value*& component : components) {
    component = kReals.has(result)
                    ? builder.CreateUIToFP(component, builder.getFloatTy())
                    : extend(builder, component, bits_of(result) / components_in(source), true);
  }
  emitter.write(0, result,
                kReals.has(result) ? encode(emitter, components, result) : join(builder, components));
}

void write_selected(Emitter& emitter, Type type, Value* condition) {
  emitter.expect_operands(4);
  Value* first = emitter.read(1, type);
  emitter.write(0, type, emitter.builder.CreateSelect(condition, first, emitter.read(2, type)));
}

void emit_selp(Emitter& emitter) {
  const Type type = emitter.take_type(kSelectable);
  write_selected(emitter, type, emitter.read(3, Type::Pred));
}

void emit_slct(Emitter& emitter) {
  const Type type = emitter.take_type(kSelectable);
  if (emitter.take_type({Type::S32, Type::F32}) == Type::S32) {
    write_selected(emitter, type, emitter.builder.CreateIsNotNeg(emitter.read(3, Type::S32)));
    return;
  }
  Value* tested = read_components(emitter, 3, Type::F32, take_flush(emitter, Type::F32))[0];
  write_selected(emitter, type, emitter.builder.CreateFCmpOGE(tested, real_like(tested, 0)));
}

}  // namespace

Predicate take_comparison(Emitter& emitter, Type type) {
  const bool real = kReals.has(type);
  for (const auto& [name, predicate] :
       real ? llvm::ArrayRef(kFloatOperators) : llvm::ArrayRef(kIntegerOperators)) {
    if (!emitter.take(name)) continue;
    return real || is_signed(type) ? predicate : llvm::ICmpInst::getUnsignedPredicate(predicate);
  }
  emitter.malformed("this instruction needs a comparison that suits its type, such as .lt");
}

std::vector<Opcode> comparison_opcodes() {
  return {{"setp", emit_setp}, {"set", emit_set}, {"selp", emit_selp}, {"slct", emit_slct}};
}

}  // namespace kernscope::core::emulator::ptx
