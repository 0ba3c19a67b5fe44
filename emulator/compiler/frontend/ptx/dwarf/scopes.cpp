#include "emulator/compiler/frontend/ptx/dwarf/scopes.hpp"

#include "emulator/compiler/frontend/ptx/dwarf/debug_types.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/locations.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/type_probes.hpp"
#include "model/source/names.hpp"
#include "model/source/system_headers.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using core::ptx::Variable;

class ScopeReader {
 public:
  ScopeReader(const core::ptx::Module& module, SourceMap& map)
      : debug_info_(module), map_(map), types_(map.types) {
    const auto note = [this](const Variable* variable) {
      if (variable != nullptr && variable->space == core::ptx::StateSpace::Shared)
        shared_[cuda::source_name(variable->name)].push_back(variable->name);
    };
    for (const Variable& variable : module.variables) note(&variable);
    for (const core::ptx::Function& function : module.functions) {
      for (const auto& statement : function.body) note(std::get_if<Variable>(&statement));
    }
  }

  SourceBlocks read() && {
    for (llvm::DWARFUnit* unit : debug_info_.units()) {
      // By entry; a parent comes before its children.
      std::vector<Owner> owners;
      for (const llvm::DWARFDebugInfoEntry& raw : unit->dies()) {
        const std::optional<std::uint32_t> parent = raw.getParentIdx();
        owners.push_back(read_entry({unit, &raw}, parent ? owners.at(*parent) : Owner{}));
      }
    }
    return std::move(found_);
  }

 private:
  /// What an entry's children belong to: a block, or else the file.
  struct Owner {
    std::vector<SourceBlock>* function = nullptr;
    std::size_t block = 0;
    bool has_no_code = false;
  };

  [[nodiscard]] bool is_system(llvm::DWARFDie entry) const {
    const std::string file = debug_info_.where(entry).file;
    return file.empty() || cuda::is_system_header(file);
  }

  Owner open_block(llvm::DWARFDie entry, std::vector<SourceBlock>& function, const SourceBlock* outer) {
    SourceBlock block{.scope = map_.add_scope(outer != nullptr ? outer->scope : kFileScope),
                      .start = debug_info_.label(entry, dwarf::DW_AT_low_pc),
                      .end = debug_info_.label(entry, dwarf::DW_AT_high_pc),
                      .is_function = outer == nullptr,
                      .is_system = outer != nullptr ? outer->is_system : is_system(entry)};
    function.push_back(std::move(block));
    return {&function, function.size() - 1};
  }

  Owner read_entry(llvm::DWARFDie entry, const Owner& owner) {
    const dwarf::Tag tag = entry.getTag();
    const bool has_code = entry.find(dwarf::DW_AT_low_pc).has_value();
    if (tag == dwarf::DW_TAG_subprogram) {
      const char* symbol = entry.getName(llvm::DINameKind::LinkageName);
      if (!has_code || symbol == nullptr || found_.functions.contains(symbol)) return {.has_no_code = true};
      return open_block(entry, found_.functions[symbol], nullptr);
    }
    if (tag == dwarf::DW_TAG_subroutine_type || owner.has_no_code) return {.has_no_code = true};
    SourceBlock* block = owner.function != nullptr ? &(*owner.function)[owner.block] : nullptr;
    if (block != nullptr && tag == dwarf::DW_TAG_inlined_subroutine)
      return open_block(entry, *owner.function, nullptr);
    if (block != nullptr && tag == dwarf::DW_TAG_lexical_block && has_code)
      return open_block(entry, *owner.function, block);
    if (tag == dwarf::DW_TAG_enumeration_type && !is_system(entry)) types_.read(entry);
    if (tag == dwarf::DW_TAG_variable || tag == dwarf::DW_TAG_formal_parameter) {
      if (block != nullptr ? !block->is_system : !is_system(entry)) read_variable(entry, block);
    }
    return owner;
  }

  /// A probe's register is filled only where the variable is first used, but its symbol serves from the
  /// start.
  std::optional<Place> shared_place(llvm::DWARFDie probe, const std::string& name) {
    while (probe && !probe.isSubroutineDIE()) probe = probe.getParent();
    const std::string function = llvm::StringRef(probe.getName(llvm::DINameKind::LinkageName)).str();
    const std::string prefix =
        "_ZZ" +
        (function.starts_with("_Z") ? function.substr(2) : std::to_string(function.size()) + function) + 'E';
    std::vector<std::string> symbols = shared_[name];
    const bool is_own =
        std::ranges::any_of(symbols, [&](const std::string& symbol) { return symbol.starts_with(prefix); });
    // An extern array belongs to no function.
    std::erase_if(symbols, [&](const std::string& symbol) {
      return is_own ? !symbol.starts_with(prefix) : symbol.starts_with("_ZZ");
    });
    return symbols.size() == 1 ? std::optional(Place{symbols.front(), 0}) : std::nullopt;
  }

  void read_variable(llvm::DWARFDie entry, SourceBlock* block) {
    SourceVariable variable{.name = source_name_of(entry),
                            .type = &types_.type_of(entry),
                            .where = debug_info_.where(entry),
                            .is_argument = entry.getTag() == dwarf::DW_TAG_formal_parameter};
    std::vector<Place> places = places_of(entry, debug_info_);
    if (const auto constant = entry.findRecursively(dwarf::DW_AT_const_value); constant && places.empty())
      places.push_back(constant_place(*constant));
    variable.is_in_memory = !places.empty() && places.front().offset.has_value();
    std::erase_if(places,
                  [&](const Place& place) { return place.offset.has_value() != variable.is_in_memory; });
    if (variable.name.starts_with(kProbePrefix) && variable.type->element != nullptr &&
        !variable.is_in_memory) {
      variable.name.erase(0, kProbePrefix.size());
      variable.type = variable.type->element;
      variable.is_in_memory = true;
      if (const std::optional<Place> place = shared_place(entry, variable.name)) places = {*place};
    }
    constexpr std::uint64_t kLargestInRegisters = 64;
    const bool fits = variable.is_in_memory || variable.type->size - 1 < kLargestInRegisters;
    variable.is_lost = places.empty() || !fits;
    if (variable.name.empty()) return;
    const std::uint32_t index = map_.add_variable(block != nullptr ? block->scope : kFileScope, variable);
    for (Place& place : places) {
      if (fits) (block != nullptr ? block->homes : found_.file_homes).push_back({index, std::move(place)});
    }
  }

  DebugInfo debug_info_;
  SourceMap& map_;
  TypeReader types_;
  std::map<std::string, std::vector<std::string>> shared_;  ///< Symbols, by their names in the source.
  SourceBlocks found_;
};

}  // namespace

SourceBlocks read_scopes(const core::ptx::Module& module, SourceMap& map) {
  if (!module.sections.contains(".debug_info")) return {};
  return ScopeReader(module, map).read();
}

}  // namespace kernscope::core::emulator::ptx
