#include "emulator/compiler/frontend/ptx/dwarf/declarations.hpp"

#include <llvm/ADT/StringSet.h>

#include <algorithm>

#include "emulator/compiler/frontend/ptx/dwarf/debug_types.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/locations.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/source_type.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/type_probes.hpp"
#include "model/source/names.hpp"
#include "model/source/system_headers.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using core::ptx::Function;
using core::ptx::Module;
using core::ptx::StateSpace;
using core::ptx::Variable;
using Local = SourceDeclarations::Local;

Parameter parameter_of(llvm::DWARFDie entry) {
  Parameter parameter{.name = source_name_of(entry)};
  SourceType type = type_of(entry);
  if (type.is_pointer()) {
    type = type_of(type.element);
    parameter.kind = ParameterKind::GlobalPointer;
    parameter.points_to_const = type.is_const;
  }
  parameter.type_name = type.name;
  parameter.size = type.size;
  // A pointer to bytes is the usual way to pass memory of any type.
  if (parameter.kind == ParameterKind::Value || type.size > 1) parameter.type = type.element_type();
  return parameter;
}

bool matches(const Parameter& parameter, const Variable& slot) {
  return slot.size == (parameter.kind == ParameterKind::Value ? parameter.size : sizeof(std::uint64_t));
}

/// Variables that share bytes cannot each have their own bounds, unless they share all of them.
void drop_overlaps(std::vector<Local>& locals) {
  const auto extent = [](const Local& local) { return std::pair(local.offset, local.size); };
  std::ranges::sort(
      locals, {}, [&](const Local& local) { return std::pair(extent(local), local.declaration.where.line); });
  // Bytes that serve several blocks in turn are in scope in each.
  for (std::size_t i = 1; i < locals.size(); ++i) {
    if (extent(locals[i - 1]) == extent(locals[i])) locals[i - 1].scope_start.clear();
  }
  locals.erase(std::ranges::unique(locals, {}, extent).begin(), locals.end());
  std::vector<Local> apart;
  std::uint64_t covered = 0;
  for (std::size_t i = 0; i < locals.size(); ++i) {
    const std::uint64_t end = locals[i].offset + locals[i].size;
    if (locals[i].offset >= covered && (i + 1 == locals.size() || locals[i + 1].offset >= end))
      apart.push_back(locals[i]);
    covered = std::max(covered, end);
  }
  locals = std::move(apart);
}

class DeclarationReader {
 public:
  explicit DeclarationReader(const Module& module) : debug_info_(module) {
    for (const auto& [number, path] : module.files) {
      if (!cuda::is_system_header(path)) users_files_.insert(path);
    }
    for (const Variable& variable : module.variables) add(variable, nullptr);
    for (const Function& function : module.functions) {
      functions_[function.name] = &function;
      for (const auto& statement : function.body) {
        const auto* variable = std::get_if<Variable>(&statement);
        if (variable != nullptr && variable->space != StateSpace::Register &&
            variable->space != StateSpace::Parameter) {
          add(*variable, &function);
        }
      }
    }
  }

  SourceDeclarations read() && {
    for (llvm::DWARFUnit* unit : debug_info_.units()) {
      // Each entry's function, by index; a parent comes before its children.
      std::vector<const Function*> owners;
      for (const llvm::DWARFDebugInfoEntry& raw : unit->dies()) {
        const std::optional<std::uint32_t> parent = raw.getParentIdx();
        owners.push_back(read_entry({unit, &raw}, parent ? owners.at(*parent) : nullptr));
      }
    }
    for (auto& [depot, locals] : found_.depots) drop_overlaps(locals);
    std::erase_if(found_.parameters, [&](const auto& kernel) {
      return !std::ranges::equal(kernel.second, functions_.lookup(kernel.first)->parameters, matches);
    });
    return std::move(found_);
  }

 private:
  void add(const Variable& variable, const Function* function) {
    variables_[variable.name] = &variable;
    if (variable.space == StateSpace::Shared && variable.name.starts_with("_ZZ"))
      shared_.emplace_back(&variable, function);
  }

  /// Returns the function that the entry's children belong to.
  const Function* read_entry(llvm::DWARFDie entry, const Function* owner) {
    const dwarf::Tag tag = entry.getTag();
    if (tag == dwarf::DW_TAG_subprogram) {
      // Without an address it is only a declaration, or the pattern for inlined copies.
      return entry.find(dwarf::DW_AT_low_pc) ? functions_.lookup(entry.getName(llvm::DINameKind::LinkageName))
                                             : nullptr;
    }
    if (tag == dwarf::DW_TAG_variable || tag == dwarf::DW_TAG_formal_parameter) read_variable(entry, owner);
    if (tag != dwarf::DW_TAG_formal_parameter || owner == nullptr ||
        entry.getParent().getTag() != dwarf::DW_TAG_subprogram)
      return owner;
    found_.function_types[owner->name].parameters.push_back(users_type_of(entry));
    if (owner->is_kernel) {
      std::vector<Parameter>& parameters = found_.parameters[owner->name];
      parameters.push_back(parameter_of(entry));
      if (parameters.back().name.empty()) parameters.back().name = "arg" + std::to_string(parameters.size());
    }
    return owner;
  }

  /// Null for what the toolkit declares. `this` has no place of its own.
  const DebugType* users_type_of(llvm::DWARFDie entry) {
    llvm::DWARFDie placed = entry;
    while (placed && debug_info_.where(placed).file.empty()) placed = placed.getParent();
    return placed && users_files_.contains(debug_info_.where(placed).file) ? &types_.type_of(entry) : nullptr;
  }

  [[nodiscard]] Declaration declare(llvm::DWARFDie entry, const SourceType& type) const {
    return {.name = source_name_of(entry),
            .element_name = type.name,
            .element_size = type.size,
            .shape = type.shape,
            .where = debug_info_.where(entry),
            .is_scalar = type.shape.empty()};
  }

  /// Describes the shared variables of that name and size; one that the probe's own function holds, for sure.
  void read_probe(llvm::DWARFDie entry, const Function* owner) {
    const SourceType pointer = type_of(entry);
    if (!pointer.is_pointer()) return;
    const SourceType type = type_of(pointer.element);
    Declaration declaration = declare(entry, type);
    declaration.name.erase(0, kProbePrefix.size());
    for (const auto& [variable, function] : shared_) {
      if (type.size == 0 || variable->size != type.total_size() ||
          cuda::source_name(variable->name) != declaration.name)
        continue;
      if (function != owner && found_.variables.contains(variable->name)) continue;
      found_.variables[variable->name] = declaration;
      found_.variable_types[variable->name] = types_.type_of(entry).element;
    }
  }

  void read_variable(llvm::DWARFDie entry, const Function* owner) {
    if (source_name_of(entry).starts_with(kProbePrefix)) read_probe(entry, owner);
    const std::vector<Place> places = places_of(entry, debug_info_);
    if (places.empty()) return;
    const SourceType type = type_of(entry);
    const Declaration declaration = declare(entry, type);
    if (declaration.name.empty() || type.size == 0) return;
    Local local{.declaration = declaration, .size = type.total_size(), .type = users_type_of(entry)};
    // A function's outermost block ends with the function. An inlined one's result may be made in place.
    const llvm::DWARFDie block = entry.getParent();
    if (local.type != nullptr && block.getTag() == dwarf::DW_TAG_lexical_block &&
        block.getParent().getTag() != dwarf::DW_TAG_subprogram &&
        (local.type->kind != DebugType::Kind::Record ||
         block.getParent().getTag() == dwarf::DW_TAG_lexical_block)) {
      local.scope_start = debug_info_.label(block, dwarf::DW_AT_low_pc);
      local.scope_end = debug_info_.label(block, dwarf::DW_AT_high_pc);
    }
    for (const Place& place : places) {
      local.offset = place.offset.value_or(0);
      if (place.offset)
        add_to_memory(place.symbol, local);
      else if (owner != nullptr && !place.symbol.empty())
        add_to_register(*owner, place.symbol, local);
    }
  }

  void add_to_register(const Function& owner, const std::string& name, const Local& local) {
    // A variable comes before the parameters of inlined calls that it is passed to, and keeps its register.
    found_.registers[owner.name].try_emplace(name, local.declaration);
    const DebugType* pointee = local.type != nullptr ? pointee_of(*local.type) : nullptr;
    if (pointee == nullptr) return;
    const DebugType*& known =
        found_.function_types[owner.name].pointees.try_emplace(name, pointee).first->second;
    if (known != nullptr && (known->fields != pointee->fields || known->size != pointee->size))
      known = nullptr;
  }

  void add_to_memory(const std::string& symbol, Local local) {
    const Variable* storage = variables_.lookup(symbol);
    if (storage == nullptr) return;
    if (storage->space == StateSpace::Local) {
      if (local.size != 0 && local.size <= storage->size && local.offset <= storage->size - local.size)
        found_.depots[symbol].push_back(std::move(local));
    } else if (local.offset == 0) {
      // An extern shared array has no shape, as the launch gives its size.
      if (local.size == 0) local.declaration.shape.clear();
      found_.variables.try_emplace(symbol, std::move(local.declaration));
      found_.variable_types.try_emplace(symbol, local.type);
    }
  }

  DebugInfo debug_info_;
  llvm::StringMap<const Variable*> variables_;
  llvm::StringMap<const Function*> functions_;
  std::vector<std::pair<const Variable*, const Function*>> shared_;  ///< Declared in the source by functions.
  llvm::StringSet<> users_files_;
  SourceDeclarations found_;
  TypeReader types_{*found_.types};
};

}  // namespace

std::span<const Local> SourceDeclarations::locals_of(const Function& function) const {
  for (const auto& statement : function.body) {
    const auto* variable = std::get_if<Variable>(&statement);
    const auto depot = variable != nullptr ? depots.find(variable->name) : depots.end();
    if (depot != depots.end()) return depot->second;
  }
  return {};
}

SourceDeclarations read_declarations(const Module& module) {
  if (!module.sections.contains(".debug_info")) return {};
  return DeclarationReader(module).read();
}

}  // namespace kernscope::core::emulator::ptx
