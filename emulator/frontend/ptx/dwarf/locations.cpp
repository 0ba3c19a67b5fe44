#include "emulator/frontend/ptx/dwarf/locations.hpp"

#include <llvm/DebugInfo/DWARF/DWARFDebugLoc.h>

namespace kernscope::emulator::ptx {
namespace {

/// A register's number is its name in ASCII, with the last letter in the lowest byte.
std::string register_name(std::uint64_t number) {
  std::string name;
  for (; number != 0; number >>= 8) name.insert(name.begin(), static_cast<char>(number));
  return name;
}

std::optional<Place> place_in(llvm::ArrayRef<std::uint8_t> expression, std::uint8_t address_size,
                              const DebugInfo& debug_info) {
  // A read past the end gives 0 and leaves `at` alone.
  const llvm::DataExtractor bytes(expression, /*IsLittleEndian=*/true, address_size);
  std::uint64_t at = 0;
  Place place;
  const std::uint8_t operation = bytes.getU8(&at);
  if (operation == llvm::dwarf::DW_OP_regx) {
    place.symbol = register_name(bytes.getULEB128(&at));
  } else if (operation == llvm::dwarf::DW_OP_addr) {
    const kernscope::ptx::Relocation* pointer = debug_info.symbol_at(bytes.getAddress(&at));
    if (pointer == nullptr) return std::nullopt;
    std::uint64_t offset = pointer->addend;
    if (at < expression.size() && expression[at] == llvm::dwarf::DW_OP_plus_uconst) {
      ++at;
      offset += bytes.getULEB128(&at);
    }
    place = {pointer->symbol, offset};
  }
  // Further operations would make it a piece of the variable, or a pointer to it.
  if (place.symbol.empty() || at != expression.size()) return std::nullopt;
  return place;
}

}  // namespace

std::vector<Place> places_of(llvm::DWARFDie variable, const DebugInfo& debug_info) {
  const std::optional<llvm::DWARFFormValue> location = variable.find(llvm::dwarf::DW_AT_location);
  if (!location) return {};
  llvm::DWARFUnit& unit = *variable.getDwarfUnit();
  std::vector<Place> places;
  const auto add = [&](llvm::ArrayRef<std::uint8_t> expression) {
    if (auto place = place_in(expression, unit.getAddressByteSize(), debug_info))
      places.push_back(std::move(*place));
  };
  if (std::optional<std::uint64_t> list = location->getAsSectionOffset()) {
    llvm::consumeError(
        unit.getLocationTable().visitLocationList(&*list, [&](const llvm::DWARFLocationEntry& entry) {
          add(entry.Loc);
          return true;
        }));
  } else if (const auto expression = location->getAsBlock()) {
    add(*expression);
  }
  return places;
}

}  // namespace kernscope::emulator::ptx
