#include "emulator/compiler/frontend/ptx/dwarf/debug_info.hpp"

#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>

#include <cstring>

#include "model/source/names.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// LLVM trusts the length of a block, and reads the next attribute from wherever that leads.
bool entries_stay_inside(const llvm::DWARFUnit& unit) {
  const llvm::DWARFAbbreviationDeclarationSet* abbreviations = unit.getAbbreviations();
  const llvm::DWARFDataExtractor bytes = unit.getDebugInfoExtractor();
  const std::uint64_t end = std::min<std::uint64_t>(unit.getNextUnitOffset(), bytes.size());
  if (abbreviations == nullptr) return false;
  for (std::uint64_t at = unit.getOffset() + unit.getHeaderSize(); at < end;) {
    const std::uint64_t start = at;
    const std::uint64_t code = bytes.getULEB128(&at);
    if (at == start) return false;
    if (code == 0) continue;
    const llvm::DWARFAbbreviationDeclaration* abbreviation = abbreviations->getAbbreviationDeclaration(code);
    if (abbreviation == nullptr) return false;
    for (const auto& attribute : abbreviation->attributes()) {
      if (!llvm::DWARFFormValue::skipValue(attribute.Form, bytes, &at, unit.getFormParams()) || at > end ||
          at <= start) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

DebugInfo::DebugInfo(const core::ptx::Module& module) : module_(module) {
  for (const auto& [name, section] : module.sections) {
    if (!name.starts_with(".debug_")) continue;
    std::string bytes(reinterpret_cast<const char*>(section.bytes.data()), section.bytes.size());
    for (const core::ptx::Relocation& pointer : section.pointers) {
      const std::uint64_t value = resolve(pointer);
      if (pointer.size <= sizeof value && pointer.at + pointer.size <= bytes.size())
        std::memcpy(&bytes[pointer.at], &value, pointer.size);
    }
    sections_[name.substr(1)] = llvm::MemoryBuffer::getMemBufferCopy(bytes);
  }
  context_ = llvm::DWARFContext::create(sections_, sizeof(std::uint64_t), /*isLittleEndian=*/true,
                                        llvm::consumeError, llvm::consumeError);
  for (const auto& unit : context_->info_section_units()) {
    if (!entries_stay_inside(*unit) || llvm::errorToBool(unit->tryExtractDIEsIfNeeded(/*CUDieOnly=*/false))) {
      units_.clear();
      return;
    }
    units_.push_back(unit.get());
  }
}

std::uint64_t DebugInfo::resolve(const core::ptx::Relocation& pointer) {
  if (pointer.symbol.starts_with(".debug_")) return pointer.addend;
  for (const auto& [name, section] : module_.sections) {
    if (const auto label = section.labels.find(pointer.symbol); label != section.labels.end())
      return label->second + pointer.addend;
  }
  symbols_.push_back(&pointer);
  return symbols_.size();  // Never 0, which ends a location list.
}

const core::ptx::Relocation* DebugInfo::symbol_at(std::uint64_t address) const {
  return address - 1 < symbols_.size() ? symbols_[address - 1] : nullptr;
}

SourceLocation DebugInfo::where(llvm::DWARFDie entry) const {
  // The line table is left for ptxas to make, so files are numbered by the module's `.file` directives.
  const auto file =
      module_.files.find(llvm::dwarf::toUnsigned(entry.findRecursively(llvm::dwarf::DW_AT_decl_file), 0));
  const auto line = static_cast<unsigned>(entry.getDeclLine());
  if (file == module_.files.end() || line == 0) return {};
  return {file->second, line};
}

std::string source_name_of(llvm::DWARFDie entry) {
  // NVIDIA's compiler gives what is declared in a namespace or class its mangled name.
  const char* name = entry.getShortName();
  return name == nullptr ? "" : cuda::source_name(name);
}

std::string DebugInfo::label(llvm::DWARFDie entry, llvm::dwarf::Attribute which) const {
  const auto* symbol = symbol_at(llvm::dwarf::toAddress(entry.find(which), 0));
  return symbol != nullptr ? symbol->symbol : "";
}

}  // namespace kernscope::core::emulator::ptx
