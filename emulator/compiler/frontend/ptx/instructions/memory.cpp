// Loads, stores and asynchronous copies.

#include <fmt/format.h>

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// A load or a store. It moves integers, since memory has no types.
class Transfer {
 public:
  Transfer(Emitter& emitter, bool stores) : emitter_(emitter), builder_(emitter.builder), stores_(stores) {
    emitter.take_one_of({"weak", "mmio"});
    is_volatile_ = emitter.take("volatile");
    order_ = take_order(emitter);
    scope_ = order_ ? take_scope(emitter) : Scope::System;
    space_ = emitter.take_space();
    if (emitter.take("nc")) hint_ = AccessHint::ReadOnlyCache;
    if (emitter.take_one_of({"cg", "cv", "wt"}) && !hint_) hint_ = AccessHint::BypassesCache;
    const std::size_t hints = take_cache_hints(emitter);
    components_ = emitter.take_components();
    type_ = emitter.take_type(kStorable);
    component_type_ = builder_.getIntNTy(bits_of(type_));
    emitter.expect_operands(2 + hints);
    if (size() > 16 && (order_ || is_volatile_)) emitter.unsupported();
  }

  void emit() {
    const Operand& place = emitter_.operand(address_index());
    const Symbol* symbol = place.kind == Operand::Kind::Address ? emitter_.scope.find(place.name) : nullptr;
    if (symbol != nullptr && !symbol->is_register() && !symbol->cells.empty()) {
      move_parameter(*symbol, place);
    } else if (llvm::Value* direct =
                   emitter_.scope.depot ? emitter_.scope.depot->pointer_to(builder_, place) : nullptr) {
      move(direct, llvm::Align(1), std::nullopt);
    } else {
      move(emitter_.pointer(emitter_.address(address_index(), space_), space_), llvm::Align(size()), order_);
    }
  }

 private:
  [[nodiscard]] std::size_t address_index() const { return stores_ ? 0 : 1; }
  [[nodiscard]] std::uint64_t size() const { return components_ * bits_of(type_) / 8; }

  Values stored_components() {
    Values components = emitter_.read_vector(1, type_, components_);
    for (llvm::Value*& component : components) component = builder_.CreateBitCast(component, component_type_);
    return components;
  }

  void move_parameter(const Symbol& parameter, const Operand& place) {
    const std::uint64_t extent = parameter.variable->size;
    if (place.bits > extent || size() > extent - place.bits) {
      emitter_.malformed(fmt::format("this lies outside '{}', which has {} bytes", place.name, extent),
                         &place);
    }
    const std::uint64_t component_size = size() / components_;
    if (place.bits % kWordBytes % component_size != 0 || component_size > kWordBytes)
      emitter_.unsupported("it spans two words of a parameter");
    Values components = stores_ ? stored_components() : Values(components_);
    llvm::Type* word_type = builder_.getInt64Ty();
    for (const auto [index, component] : llvm::enumerate(components)) {
      const std::uint64_t offset = place.bits + index * component_size;
      const std::uint64_t shift = 8 * (offset % kWordBytes);
      llvm::AllocaInst* cell = parameter.cells[offset / kWordBytes];
      if (!stores_) {
        llvm::Value* word = builder_.CreateLoad(word_type, cell);
        component =
            builder_.CreateTrunc(shift == 0 ? word : builder_.CreateLShr(word, shift), component_type_);
        continue;
      }
      llvm::Value* word = builder_.CreateZExt(component, word_type);
      if (shift != 0 || component_size < std::min(kWordBytes, extent - offset)) {
        const std::uint64_t kept = ~(llvm::maskTrailingOnes<std::uint64_t>(8 * component_size) << shift);
        word = builder_.CreateOr(builder_.CreateShl(word, shift),
                                 builder_.CreateAnd(builder_.CreateLoad(word_type, cell), kept));
      }
      builder_.CreateStore(word, cell);
    }
    if (!stores_) emitter_.write_vector(0, type_, components);
  }

  void add_hints(llvm::Instruction& access) const {
    if (hint_) add_hint(access, *hint_);
    if (emitter_.is_in_group_collective) add_hint(access, AccessHint::InGroupCollective);
  }

  void move(llvm::Value* pointer, llvm::Align alignment, std::optional<Order> order) {
    llvm::Type* vector =
        components_ == 1 ? component_type_ : llvm::FixedVectorType::get(component_type_, components_);
    llvm::Type* moved = order ? builder_.getIntNTy(8 * size()) : vector;
    // A private variable that is volatile can still be kept in a register.
    const bool is_volatile = is_volatile_ && !llvm::isa<llvm::AllocaInst>(pointer);
    if (stores_) {
      const Values components = stored_components();
      llvm::Value* value = components_ == 1 ? components.front() : llvm::Constant::getNullValue(vector);
      for (unsigned component = 0; components_ > 1 && component < components_; ++component)
        value = builder_.CreateInsertElement(value, components[component], component);
      value = builder_.CreateBitCast(value, moved);
      if (order) announce_atomic(builder_, *order, scope_);
      llvm::StoreInst* store = builder_.CreateAlignedStore(value, pointer, alignment, is_volatile);
      if (order) store->setAtomic(kOnHost);
      add_hints(*store);
      if (emitter_.store_role != StoreRole::Unknown) set_role(*store, emitter_.store_role);
      return;
    }
    if (order) announce_atomic(builder_, *order, scope_);
    llvm::LoadInst* load = builder_.CreateAlignedLoad(moved, pointer, alignment, is_volatile);
    if (order) load->setAtomic(kOnHost);
    add_hints(*load);
    llvm::Value* value = builder_.CreateBitCast(load, vector);
    Values components;
    for (unsigned component = 0; component < components_; ++component)
      components.push_back(components_ == 1 ? value : builder_.CreateExtractElement(value, component));
    emitter_.write_vector(0, type_, components);
  }

  Emitter& emitter_;
  Builder& builder_;
  bool stores_;
  bool is_volatile_ = false;
  std::optional<AccessHint> hint_;
  std::optional<Order> order_;
  Scope scope_ = Scope::System;
  StateSpace space_ = StateSpace::Generic;
  unsigned components_ = 1;
  Type type_ = Type::B8;
  llvm::Type* component_type_ = nullptr;
};

void load(Emitter& emitter) { Transfer(emitter, false).emit(); }

void store(Emitter& emitter) {
  if (emitter.take("async") || emitter.take("bulk")) emitter.unsupported();
  Transfer(emitter, true).emit();
}

/// How many of the bytes come from the source; the rest are zeros.
llvm::Value* bytes_read(Emitter& emitter, std::uint64_t size, bool is_given) {
  Builder& builder = emitter.builder;
  if (!is_given) return builder.getInt32(size);
  const Symbol* symbol = emitter.scope.find(emitter.operand(3).name);
  if (symbol != nullptr && symbol->variable->type == Type::Pred) {
    return builder.CreateSelect(emitter.read(3, Type::Pred), builder.getInt32(0), builder.getInt32(size));
  }
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, emitter.read(3, Type::U32),
                                       builder.getInt32(size));
}

void start_copy(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const std::size_t hints = take_cache_hints(emitter);
  if (emitter.take_space() != StateSpace::Shared || emitter.take_space() != StateSpace::Global ||
      emitter.has_modifiers_left())
    emitter.unsupported();
  emitter.expect_operands(3 + hints, 4 + hints);
  const std::uint64_t size = emitter.constant(2);
  if (size != 4 && size != 8 && size != 16)
    emitter.malformed("the size must be 4, 8 or 16", &emitter.operand(2));
  llvm::Value* to = emitter.pointer(emitter.address(0, StateSpace::Shared), StateSpace::Shared);
  llvm::Value* from = emitter.pointer(emitter.address(1, StateSpace::Global), StateSpace::Global);
  llvm::Value* read = builder.CreateZExt(bytes_read(emitter, size, emitter.operand_count() > 3 + hints),
                                         builder.getInt64Ty());
  mark_asynchronous(*builder.CreateMemCpy(to, llvm::Align(size), from, llvm::Align(size), read));
  if (read == builder.getInt64(size)) return;
  mark_asynchronous(*builder.CreateMemSet(builder.CreatePtrAdd(to, read), builder.getInt8(0),
                                          builder.CreateSub(builder.getInt64(size), read), llvm::Align(1)));
}

void copy(Emitter& emitter) {
  Builder& builder = emitter.builder;
  if (emitter.take("bulk")) emitter.unsupported("the emulator has no tensor memory accelerator");
  if (!emitter.take("async") || emitter.take("mbarrier")) emitter.unsupported();
  const bool waits_for_all = emitter.take("wait_all");
  if (waits_for_all || emitter.take("commit_group")) {
    emitter.expect_operands(0);
    call_service(builder, row_of(calls::commit_copies));
    if (waits_for_all) call_service(builder, row_of(calls::await_copies), {builder.getInt64(0)});
  } else if (emitter.take("wait_group")) {
    emitter.expect_operands(1);
    call_service(builder, row_of(calls::await_copies), {builder.getInt64(emitter.constant(0))});
  } else {
    start_copy(emitter);
  }
}

void take_all_modifiers(Emitter& emitter) {
  for (const std::string& modifier : emitter.instruction.modifiers) emitter.take(modifier);
}

void make_cache_policy(Emitter& emitter) {
  take_all_modifiers(emitter);
  emitter.write(0, Type::B64, emitter.builder.getInt64(0));
}

}  // namespace

std::size_t take_cache_hints(Emitter& emitter) {
  const bool has_policy = emitter.take("L2::cache_hint");
  for (const std::string& modifier : emitter.instruction.modifiers) {
    if (modifier.starts_with("L1::") || modifier.starts_with("L2::")) emitter.take(modifier);
  }
  emitter.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  return has_policy ? 1 : 0;
}

std::vector<Opcode> memory_opcodes() {
  // A prefetch has no effect, even at a wrong address.
  return {{"ld", load},
          {"ldu", load},
          {"st", store},
          {"cp", copy},
          {"prefetch", take_all_modifiers},
          {"prefetchu", take_all_modifiers},
          {"applypriority", take_all_modifiers},
          {"createpolicy", make_cache_policy}};
}

}  // namespace kernscope::core::emulator::ptx
