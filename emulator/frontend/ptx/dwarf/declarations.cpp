#include "emulator/frontend/ptx/dwarf/declarations.hpp"

#include <algorithm>

#include "emulator/frontend/ptx/dwarf/locations.hpp"
#include "emulator/frontend/ptx/dwarf/source_type.hpp"
#include "emulator/frontend/ptx/type_probes.hpp"
#include "model/cuda/ptx_program.hpp"

namespace kernscope::emulator::ptx {
namespace {

namespace dwarf = llvm::dwarf;
using kernscope::ptx::Function;
using kernscope::ptx::Module;
using kernscope::ptx::StateSpace;
using kernscope::ptx::Variable;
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
    if (tag == dwarf::DW_TAG_formal_parameter && owner != nullptr && owner->is_kernel &&
        entry.getParent().getTag() == dwarf::DW_TAG_subprogram) {
      std::vector<Parameter>& parameters = found_.parameters[owner->name];
      parameters.push_back(parameter_of(entry));
      if (parameters.back().name.empty()) parameters.back().name = "arg" + std::to_string(parameters.size());
    }
    return owner;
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
      if (function == owner || !found_.variables.contains(variable->name))
        found_.variables[variable->name] = declaration;
    }
  }

  void read_variable(llvm::DWARFDie entry, const Function* owner) {
    if (source_name_of(entry).starts_with(kProbePrefix)) read_probe(entry, owner);
    const std::vector<Place> places = places_of(entry, debug_info_);
    if (places.empty()) return;
    const SourceType type = type_of(entry);
    const Declaration declaration = declare(entry, type);
    if (declaration.name.empty() || type.size == 0) return;
    for (const Place& place : places) {
      // A variable comes before the parameters of inlined calls that it is passed to, and keeps its register.
      if (place.offset)
        add_to_memory(place.symbol, *place.offset, type.total_size(), declaration);
      else if (owner != nullptr && !place.symbol.empty())
        found_.registers[owner->name].try_emplace(place.symbol, declaration);
    }
  }

  void add_to_memory(const std::string& symbol, std::uint64_t offset, std::uint64_t size,
                     Declaration declaration) {
    const Variable* storage = variables_.lookup(symbol);
    if (storage == nullptr) return;
    if (storage->space == StateSpace::Local) {
      if (size != 0 && size <= storage->size && offset <= storage->size - size)
        found_.depots[symbol].push_back({std::move(declaration), offset, size});
    } else if (offset == 0) {
      // An extern shared array has no shape, as the launch gives its size.
      if (size == 0) declaration.shape.clear();
      found_.variables.try_emplace(symbol, std::move(declaration));
    }
  }

  DebugInfo debug_info_;
  llvm::StringMap<const Variable*> variables_;
  llvm::StringMap<const Function*> functions_;
  std::vector<std::pair<const Variable*, const Function*>> shared_;  ///< Declared in the source by functions.
  SourceDeclarations found_;
};

}  // namespace

SourceDeclarations read_declarations(const Module& module) {
  if (!module.sections.contains(".debug_info")) return {};
  return DeclarationReader(module).read();
}

}  // namespace kernscope::emulator::ptx
