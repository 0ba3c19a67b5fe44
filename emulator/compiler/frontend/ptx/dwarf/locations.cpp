#include "emulator/compiler/frontend/ptx/dwarf/locations.hpp"

#include <llvm/DebugInfo/DWARF/DWARFDebugLoc.h>

#include <cstring>

namespace kernscope::core::emulator::ptx {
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
    const core::ptx::Relocation* pointer = debug_info.symbol_at(bytes.getAddress(&at));
    if (pointer == nullptr) return std::nullopt;
    std::uint64_t offset = pointer->addend;
    if (at < expression.size() && expression[at] == llvm::dwarf::DW_OP_plus_uconst) {
      ++at;
      offset += bytes.getULEB128(&at);
    }
    place = {pointer->symbol, offset};
  } else if (operation == llvm::dwarf::DW_OP_constu || operation == llvm::dwarf::DW_OP_consts) {
    return Place{.constant = operation == llvm::dwarf::DW_OP_constu
                                 ? bytes.getULEB128(&at)
                                 : static_cast<std::uint64_t>(bytes.getSLEB128(&at))};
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
  const auto label_at = [&](std::uint64_t address) {
    const core::ptx::Relocation* label = debug_info.symbol_at(address);
    return label != nullptr ? label->symbol : "";
  };
  const auto add = [&](llvm::ArrayRef<std::uint8_t> expression, std::uint64_t start, std::uint64_t end) {
    std::optional<Place> place = place_in(expression, unit.getAddressByteSize(), debug_info);
    if (!place) return;
    place->start = label_at(start);
    place->end = label_at(end);
    places.push_back(*std::move(place));
  };
  if (std::optional<std::uint64_t> list = location->getAsSectionOffset()) {
    llvm::consumeError(
        unit.getLocationTable().visitLocationList(&*list, [&](const llvm::DWARFLocationEntry& entry) {
          add(entry.Loc, entry.Value0, entry.Value1);
          return true;
        }));
  } else if (const auto expression = location->getAsBlock()) {
    add(*expression, 0, 0);
  }
  return places;
}

Place constant_place(const llvm::DWARFFormValue& value) {
  const auto bytes = value.getAsBlock();
  Place place{.constant = bytes ? 0 : value.getRawUValue()};
  if (bytes && !bytes->empty())
    std::memcpy(&place.constant, bytes->data(), std::min(bytes->size(), sizeof place.constant));
  return place;
}

}  // namespace kernscope::core::emulator::ptx
