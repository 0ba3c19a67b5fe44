#include "emulator/compiler/ir/primitives.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <array>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr llvm::StringLiteral kPrefix = "kernscope.";
constexpr llvm::StringLiteral kOpaque = "kernscope-opaque";
constexpr llvm::StringLiteral kMixesComponents = "kernscope-mixes-components";
constexpr llvm::StringLiteral kComponents = "kernscope.components";
constexpr llvm::StringLiteral kVariable = "kernscope.variable";
constexpr llvm::StringLiteral kRefusal = "kernscope.refusal";
constexpr llvm::StringLiteral kRole = "kernscope.role";
constexpr llvm::StringLiteral kHints = "kernscope.hints";
constexpr llvm::StringLiteral kAsynchronous = "kernscope.asynchronous";
constexpr llvm::StringLiteral kSubGroup = "kernscope.sub_group";

// In the order of the enumeration.
constexpr auto kNames = std::to_array<llvm::StringLiteral>(
    {"local_id", "group_id",     "local_size", "num_groups", "global_offset", "linear_id", "shared_bytes",
     "rank",     "barrier",      "fence",      "ordering",   "group_op",      "print",     "trap",
     "member",   "space_of",     "warp_op",    "service",    "exit",          "refusal",   "canonical",
     "in_scope", "launch_order", "image",      "address",    "narrow",        "widen",     "statement",
     "assign",   "forget",       "edited",     "read_home",  "descend",       "ascend",    "hidden",
     "object",   "declare",      "undefined",  "read",       "skipped",       "poll",      "spin"});
static_assert(kNames.size() == static_cast<std::size_t>(Primitive::Spin) + 1);

llvm::MDNode* number_node(llvm::LLVMContext& context, std::uint64_t number) {
  return llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(
                                        llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), number)));
}

std::optional<std::uint64_t> number_in(const llvm::MDNode* node) {
  if (node == nullptr) return std::nullopt;
  return llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue();
}

}  // namespace

llvm::CallInst* call_primitive(Builder& builder, Primitive primitive, llvm::ArrayRef<llvm::Value*> operands,
                               llvm::Type* result) {
  if (result == nullptr) result = builder.getVoidTy();
  // Variadic, so only the result's type needs to be part of the name.
  std::string name;
  llvm::raw_string_ostream(name) << kPrefix << kNames.at(static_cast<std::size_t>(primitive)) << '.'
                                 << *result;
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name, llvm::FunctionType::get(result, true)),
                            operands);
}

llvm::Function* callee_of(const llvm::Value& value) {
  return llvm::isa<llvm::CallInst>(value) ? llvm::cast<llvm::CallInst>(value).getCalledFunction() : nullptr;
}

std::optional<Primitive> primitive_of(const llvm::Value& value) {
  const llvm::Function* callee = callee_of(value);
  llvm::StringRef name = callee != nullptr ? callee->getName() : "";
  if (!name.consume_front(kPrefix)) return std::nullopt;
  const auto* found = llvm::find(kNames, name.split('.').first);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Primitive>(found - kNames.begin());
}

llvm::SmallVector<llvm::CallInst*> calls_to(Primitive primitive, llvm::Function& function) {
  // Most are never called, and a long function takes time to go through.
  if (llvm::none_of(*function.getParent(), [&](const llvm::Function& callee) {
        return !callee.use_empty() && primitive_of(*callee.user_back()) == primitive;
      }))
    return {};
  return find_all<llvm::CallInst>(function, [&](auto& call) { return primitive_of(call) == primitive; });
}

std::uint64_t constant_operand(const llvm::CallInst& call, unsigned index) {
  const auto* constant =
      index < call.arg_size() ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index)) : nullptr;
  invariant(constant != nullptr, "a primitive has the constant operands that primitives.hpp gives it");
  return constant->getZExtValue();
}

void mark_own_rounding(llvm::Instruction& operation) {
  operation.setMetadata("kernscope.rounded", llvm::MDNode::get(operation.getContext(), {}));
}

bool has_own_rounding(const llvm::Instruction& operation) {
  return operation.hasMetadata("kernscope.rounded");
}

void change_result(llvm::Instruction& instruction, llvm::function_ref<llvm::Value*(Builder&)> change) {
  const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
  Builder builder(instruction.getNextNode());
  llvm::Value* changed = change(builder);
  for (llvm::Use* use : uses) use->set(changed);
}

void replace_and_erase(llvm::Instruction& instruction, llvm::Value* replacement) {
  if (!instruction.getType()->isVoidTy()) instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

void refuse_if_reached(Builder& builder, llvm::StringRef message) {
  llvm::LLVMContext& context = builder.getContext();
  call_primitive(builder, Primitive::Refusal)
      ->setMetadata(kRefusal, llvm::MDNode::get(context, llvm::MDString::get(context, message)));
}

llvm::StringRef refusal_of(const llvm::Instruction& refusal) {
  return llvm::cast<llvm::MDString>(refusal.getMetadata(kRefusal)->getOperand(0))->getString();
}

llvm::Value* replace_nan(Builder& builder, llvm::Value* single, llvm::Value* bits) {
  return builder.CreateSelect(builder.CreateFCmpUNO(single, single),
                              builder.CreateBitCast(bits, single->getType()), single);
}

void set_role(llvm::Instruction& store, StoreRole role) {
  store.setMetadata(kRole, number_node(store.getContext(), static_cast<std::uint64_t>(role)));
}

StoreRole role_of(const llvm::Instruction& store) {
  return static_cast<StoreRole>(number_in(store.getMetadata(kRole)).value_or(0));
}

bool is_copy(const llvm::Instruction& write) {
  return llvm::isa<llvm::MemIntrinsic>(write) || write.getOperand(0)->getType()->isAggregateType() ||
         role_of(write) == StoreRole::Copy || role_of(write) == StoreRole::SmallCopy;
}

void mark_asynchronous(llvm::Instruction& copy) {
  copy.setMetadata(kAsynchronous, llvm::MDNode::get(copy.getContext(), {}));
}
bool is_asynchronous(const llvm::Instruction& access) { return access.hasMetadata(kAsynchronous); }

void add_hint(llvm::Instruction& access, AccessHint hint) {
  const std::uint64_t hints = number_in(access.getMetadata(kHints)).value_or(0);
  access.setMetadata(kHints, number_node(access.getContext(), hints | 1U << static_cast<unsigned>(hint)));
}

bool has_hint(const llvm::Instruction& access, AccessHint hint) {
  return (number_in(access.getMetadata(kHints)).value_or(0) >> static_cast<unsigned>(hint) & 1) != 0;
}

void mark_for_sub_group(llvm::Instruction& call) {
  call.setMetadata(kSubGroup, llvm::MDNode::get(call.getContext(), {}));
}
bool is_for_sub_group(const llvm::Instruction& call) { return call.hasMetadata(kSubGroup); }

void mark_opaque(llvm::Function& function) { function.addFnAttr(kOpaque); }
bool is_opaque(const llvm::Function& function) { return function.hasFnAttribute(kOpaque); }

void mark_mixing_components(llvm::Function& function) { function.addFnAttr(kMixesComponents); }
bool mixes_components(const llvm::Function& function) { return function.hasFnAttribute(kMixesComponents); }

void set_components(llvm::Instruction& access, std::uint64_t mask) {
  access.setMetadata(kComponents, number_node(access.getContext(), mask));
}

std::uint64_t components_of(const llvm::Instruction& access) {
  return number_in(access.getMetadata(kComponents)).value_or(0);
}

void set_variable_index(llvm::GlobalVariable& global, std::size_t index) {
  global.setMetadata(kVariable, number_node(global.getContext(), index));
}

std::optional<std::size_t> variable_index(const llvm::GlobalVariable& global) {
  return number_in(global.getMetadata(kVariable));
}

bool only_carries_over(const llvm::LoadInst& load) {
  if (!load.hasOneUse() || load.use_begin()->getOperandNo() != 0) return false;
  const llvm::User* merge = load.user_back();
  if (!llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(merge)) return false;
  return llvm::any_of(merge->users(), [&](const llvm::User* user) {
    return llvm::isa<llvm::StoreInst>(user) && user->getOperand(1) == load.getPointerOperand();
  });
}

llvm::Value* any_component(Builder& builder, llvm::Value* condition) {
  if (!condition->getType()->isVectorTy()) return condition;
  return builder.CreateIsNotNull(
      builder.CreateBitCast(condition, builder.getIntNTy(component_count(condition->getType()))));
}

unsigned component_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

}  // namespace kernscope::core::emulator
