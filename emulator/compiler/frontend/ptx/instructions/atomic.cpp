// Atomics, reductions and fences.

#include <llvm/IR/Module.h>

#include "emulator/compiler/frontend/ptx/arithmetic/arithmetic.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Update = llvm::AtomicRMWInst;

constexpr Types kBits{Type::B32, Type::B64};
constexpr Types kIntegers{Type::U32, Type::S32, Type::U64, Type::S64};

struct UpdateRow {
  std::string_view name;
  Types types;
  Update::BinOp if_signed;
  Update::BinOp if_unsigned;
};

constexpr auto kUpdates = std::to_array<UpdateRow>({
    {"add", kIntegers | kFloats | kHalves, Update::Add, Update::Add},
    {"min", kIntegers | kHalves, Update::Min, Update::UMin},
    {"max", kIntegers | kHalves, Update::Max, Update::UMax},
    {"inc", {Type::U32}, Update::UIncWrap, Update::UIncWrap},
    {"dec", {Type::U32}, Update::UDecWrap, Update::UDecWrap},
    {"and", kBits, Update::And, Update::And},
    {"or", kBits, Update::Or, Update::Or},
    {"xor", kBits, Update::Xor, Update::Xor},
    {"exch", kBits | Types{Type::B128}, Update::Xchg, Update::Xchg},
});

/// The function that Primitive::Ordering takes for a floating-point update.
llvm::Function* combiner_for(Emitter& emitter, std::string_view operation, Type type) {
  Builder& builder = emitter.builder;
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const std::string name = "atomic." + std::string(operation) + "." + std::string(name_of(type));
  if (llvm::Function* known = module.getFunction(name)) return known;
  llvm::Type* bits = builder.getIntNTy(bits_of(type));
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(bits, {bits, bits, builder.getInt1Ty()}, false),
                             llvm::Function::InternalLinkage, name, module);
  mark_opaque(*function);
  const Builder::InsertPointGuard guard(builder);
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", function));
  builder.SetCurrentDebugLocation({});
  llvm::Value* old = builder.CreateBitCast(function->getArg(0), emitter.type_of(type));
  llvm::Value* value = builder.CreateBitCast(function->getArg(1), emitter.type_of(type));
  builder.CreateRet(builder.CreateBitCast(
      combine_atomically(emitter, operation, type, old, value, function->getArg(2)), bits));
  return function;
}

void compare_and_swap(Emitter& emitter, llvm::Value* pointer, Order order, Scope scope) {
  const Type type = emitter.take_type(kBits | Types{Type::B16, Type::B128});
  emitter.expect_operands(4);
  llvm::Value* expected = emitter.read(2, type);
  llvm::Value* desired = emitter.read(3, type);
  announce_atomic(emitter.builder, order, scope);
  llvm::Value* outcome = emitter.builder.CreateAtomicCmpXchg(
      pointer, expected, desired, llvm::Align(bits_of(type) / 8), kOnHost, kOnHost);
  emitter.write(0, type, emitter.builder.CreateExtractValue(outcome, 0));
}

void update(Emitter& emitter) {
  Builder& builder = emitter.builder;
  if (emitter.take("async")) emitter.unsupported();
  const std::size_t results = emitter.instruction.opcode == "atom" ? 1 : 0;
  const Order order = take_order(emitter).value_or(Order::Relaxed);
  const Scope scope = take_scope(emitter);
  const StateSpace space = emitter.take_space();
  const std::size_t hints = take_cache_hints(emitter);
  llvm::Value* pointer = emitter.pointer(emitter.address(results, space), space);
  if (results != 0 && emitter.take("cas")) {
    compare_and_swap(emitter, pointer, order, scope);
    return;
  }
  const auto* row = llvm::find_if(kUpdates, [&](const UpdateRow& each) { return emitter.take(each.name); });
  if (row == kUpdates.end()) emitter.unsupported();
  emitter.take("noftz");
  const unsigned components = emitter.take_components();
  const Type type = emitter.take_type(row->types);
  emitter.expect_operands(results + 2 + hints);
  llvm::Function* combiner = (kFloats | kHalves).has(type) ? combiner_for(emitter, row->name, type) : nullptr;
  llvm::Type* bits = builder.getIntNTy(bits_of(type));
  Values values = emitter.read_vector(results + 1, type, components);
  for (const auto [component, value] : llvm::enumerate(values)) {
    llvm::Value* place = component == 0 ? pointer : builder.CreateConstGEP1_64(bits, pointer, component);
    value = builder.CreateBitCast(value, bits);
    announce_atomic(builder, order, scope, combiner);
    value = builder.CreateAtomicRMW(kSigned.has(type) ? row->if_signed : row->if_unsigned, place, value,
                                    llvm::Align(bits_of(type) / 8), kOnHost);
  }
  if (results != 0) emitter.write_vector(0, type, values);
}

void fence(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(0);
  // All the memory accesses that the emulator has are in the generic proxy.
  if (emitter.take("proxy")) {
    emitter.take_one_of({"alias", "async"});
    emitter.take_space();
    return;
  }
  emitter.take("sc");
  const Order order = take_order(emitter).value_or(Order::AcquireRelease);
  const Scope scope = emitter.take("gl") ? Scope::Device : take_scope(emitter);
  call_primitive(
      builder, Primitive::Fence,
      {builder.getInt32(kFenceLocal | kFenceGlobal), operand(builder, order), operand(builder, scope)});
}

}  // namespace

std::optional<Order> take_order(Emitter& emitter) {
  constexpr std::array kOrders{Order::Relaxed, Order::Acquire, Order::Release, Order::AcquireRelease};
  const auto index = emitter.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  return index ? std::optional(kOrders.at(*index)) : std::nullopt;
}

Scope take_scope(Emitter& emitter) {
  constexpr std::array kScopes{Scope::Device, Scope::Group, Scope::Group, Scope::System};
  return kScopes.at(emitter.take_one_of({"gpu", "cta", "cluster", "sys"}).value_or(0));
}

void announce_atomic(Builder& builder, Order order, Scope scope, llvm::Function* combiner) {
  const Order on_failure = acquires(order) ? Order::Acquire : Order::Relaxed;
  Values operands{operand(builder, order), operand(builder, on_failure), operand(builder, scope)};
  if (combiner != nullptr) operands.push_back(combiner);
  call_primitive(builder, Primitive::Ordering, operands);
}

std::vector<Opcode> atomic_opcodes() {
  return {{"atom", update}, {"red", update}, {"fence", fence}, {"membar", fence}};
}

}  // namespace kernscope::core::emulator::ptx
