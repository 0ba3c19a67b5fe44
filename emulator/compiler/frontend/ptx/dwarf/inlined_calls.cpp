#include "emulator/compiler/frontend/ptx/dwarf/inlined_calls.hpp"

#include "emulator/compiler/frontend/ptx/dwarf/debug_info.hpp"

namespace kernscope::core::emulator::ptx {

std::map<std::string, std::vector<InlinedCall>> read_inlined_calls(const core::ptx::Module& module) {
  namespace dwarf = llvm::dwarf;
  std::map<std::string, std::vector<InlinedCall>> calls;
  if (!module.sections.contains(".debug_info")) return calls;
  const DebugInfo debug_info(module);
  for (llvm::DWARFUnit* unit : debug_info.units()) {
    for (const llvm::DWARFDebugInfoEntry& raw : unit->dies()) {
      const llvm::DWARFDie entry(unit, &raw);
      if (entry.getTag() != dwarf::DW_TAG_inlined_subroutine) continue;
      const auto label = [&](dwarf::Attribute which) {
        return debug_info.symbol_at(dwarf::toAddress(entry.find(which), 0));
      };
      const auto number = [&](dwarf::Attribute which) {
        return static_cast<unsigned>(dwarf::toUnsigned(entry.find(which), 0));
      };
      const auto* start = label(dwarf::DW_AT_low_pc);
      const auto* end = label(dwarf::DW_AT_high_pc);
      if (start == nullptr || end == nullptr || start->symbol == end->symbol) continue;
      calls[start->symbol].push_back(
          {source_name_of(entry),
           {number(dwarf::DW_AT_call_file), number(dwarf::DW_AT_call_line), number(dwarf::DW_AT_call_column)},
           end->symbol});
    }
  }
  return calls;
}

}  // namespace kernscope::core::emulator::ptx
