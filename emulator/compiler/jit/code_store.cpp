#include "emulator/compiler/jit/code_store.hpp"

#include "emulator/compiler/cache/code_cache.hpp"
#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/jit/load_object.hpp"

namespace kernscope::core::emulator {

CodeStore::CodeStore(std::string key, SourceLocation where) : key_(std::move(key)), where_(std::move(where)) {
  std::vector<CodeUnit> kept;
  if (const std::optional<std::string> entry = key_.empty() ? std::nullopt : CodeCache().find(key_))
    unpack(*entry, kept);
  for (CodeUnit& unit : kept) add(std::move(unit));
  saved_ = units_.size();
}

void CodeStore::add(CodeUnit unit) {
  std::vector<std::string> symbols(unit.points.size());
  llvm::transform(unit.points, symbols.begin(), region_name);
  const LoadedObject object = blame(where_, [&] { return load_object(unit.object, symbols); });
  LoadedUnit& loaded = units_.emplace_back(LoadedUnit{.unit = std::move(unit), .owner = object.owner});
  for (void* address : object.addresses) loaded.regions.push_back(reinterpret_cast<Region>(address));
}

bool CodeStore::save() {
  if (std::exchange(saved_, units_.size()) == units_.size()) return false;
  if (key_.empty()) return true;
  std::vector<CodeUnit> kept(units_.size());
  std::ranges::transform(units_, kept.begin(), &LoadedUnit::unit);
  CodeCache().store(key_, pack(kept));
  return true;
}

}  // namespace kernscope::core::emulator
