#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "emulator/compiler/frontend/ptx/debug_marker.hpp"
#include "emulator/compiler/ir/debug_marks.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// Compilers use untyped registers for signed numbers too, so those are shown as signed.
const DebugType& scalar_type(TypeTable& types, Type type) {
  const std::string name = "." + std::string(name_of(type));
  switch (type) {
    case Type::Pred: return types.renamed(types.boolean(), name);
    case Type::F16: return types.number(Scalar::F16, name);
    case Type::BF16: return types.number(Scalar::BF16, name);
    case Type::F32: return types.number(Scalar::F32, name);
    case Type::F64: return types.number(Scalar::F64, name);
    case Type::F16x2: return types.renamed(types.of({Scalar::F16, 2}), name);
    case Type::B128: return types.renamed(types.of({Scalar::U64, 2}), name);
    default:
      return types.number(
          integer_of_size(bits_of(type) / 8, kSigned.has(type) || (kUntyped.has(type) && type != Type::B8)),
          name);
  }
}

const DebugType& type_of(TypeTable& types, const Variable& variable) {
  const DebugType* type = &scalar_type(types, variable.type);
  if (variable.components > 1 && type->is_scalar()) type = &types.vector_of(*type, variable.components);
  for (const std::uint64_t length : llvm::reverse(variable.shape)) type = &types.array_of(*type, length);
  return *type;
}

class RegisterMarker final : public DebugMarker {
 public:
  explicit RegisterMarker(FunctionScope& scope)
      : scope_(scope),
        map_(*scope.module.program.source_map),
        own_scope_(map_.add_scope(kFileScope)),
        start_(scope.builder.GetInsertBlock()) {
    for (const Variable& parameter : scope.source.parameters) add(parameter.name, true);
  }

  void pass(const Label& /*label*/) override {}

  void begin(const Instruction& instruction) override {
    Builder& builder = scope_.builder;
    builder.SetCurrentDebugLocation(builder.getCurrentDebugLocation()->cloneWithDiscriminator(own_scope_));
    if (scope_.depot && Depot::is_set_up_by(instruction)) return;
    mark_code(builder, map_, true);
    if (instruction.guard) add_names(*instruction.guard);
    for (const Operand& operand : instruction.operands) add_names(operand);
  }

  void finish() override {
    Builder top(start_, start_->begin());
    for (const auto& [variable, memory] : in_memory_) assign(top, map_, {variable}, memory);
    for (const std::uint32_t variable : map_.scopes[own_scope_].variables) {
      if (!map_.variables[variable].is_in_memory) forget(top, variable);
    }
    for (const auto& [cell, part] : cells_) {
      add_held_part(*cell, part);
      for (llvm::User* user : cell->users()) {
        auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
        if (store == nullptr) continue;
        Builder after(store->getNextNode());
        assign(after, map_, part, store->getValueOperand());
      }
    }
  }

 private:
  void add_names(const Operand& operand) {
    const std::string name = operand.name.substr(0, operand.name.find('.'));
    const bool is_split = scope_.depot && (name == "%SP" || name == "%SPL");
    if (!name.empty() && !is_split) add(name, false);
    for (const Operand& element : operand.elements) add_names(element);
  }

  void add(const std::string& name, bool is_argument) {
    const Symbol* symbol = scope_.find(name);
    if (symbol == nullptr || (symbol->cells.empty() && symbol->memory == nullptr)) return;
    const Variable& source = *symbol->variable;
    const auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(symbol->memory);
    // Braces may declare a name again, as each call does with its parameters.
    const auto [known, is_new] =
        variables_.try_emplace({name, source.type, source.size}, map_.variables.size());
    if (is_new) {
      map_.add_variable(own_scope_,
                        {.name = name,
                         .type = &type_of(map_.types, source),
                         .is_argument = is_argument,
                         .is_register = symbol->is_register(),
                         .is_in_memory = symbol->memory != nullptr,
                         .program_variable = global != nullptr ? variable_index(*global) : std::nullopt});
      if (symbol->memory != nullptr && !map_.variables.back().program_variable)
        in_memory_.emplace_back(known->second, symbol->memory);
    }
    const std::uint32_t stride = symbol->is_register() ? std::max(bits_of(source.type) / 8, 1U) : kWordBytes;
    for (const auto [index, cell] : llvm::enumerate(symbol->cells)) {
      const VariablePart part{known->second, static_cast<std::uint32_t>(index * stride)};
      if (part.offset < map_.variables[part.variable].type->size) cells_.try_emplace(cell, part);
    }
  }

  FunctionScope& scope_;
  SourceMap& map_;
  std::uint32_t own_scope_;
  llvm::BasicBlock* start_;
  std::map<std::tuple<std::string, Type, std::uint64_t>, std::uint32_t> variables_;
  llvm::MapVector<llvm::AllocaInst*, VariablePart> cells_;
  std::vector<std::pair<std::uint32_t, llvm::Value*>> in_memory_;
};

}  // namespace

std::unique_ptr<DebugMarker> register_marker(FunctionScope& scope) {
  return std::make_unique<RegisterMarker>(scope);
}

}  // namespace kernscope::core::emulator::ptx
