#pragma once

#include <span>

#include "emulator/abi/group_state.hpp"
#include "emulator/compiler/jit/region_compiler.hpp"

namespace kernscope::core::emulator {

struct LoadedUnit {
  CodeUnit unit;
  std::vector<Region> regions;  ///< One for each of its points.
  std::shared_ptr<void> owner;
};

/// The units of one entry in the code cache, loaded into this process.
class CodeStore {
 public:
  /// With an empty key, they are not kept. `where` is blamed for code that cannot be loaded.
  CodeStore(std::string key, SourceLocation where);

  [[nodiscard]] std::span<const LoadedUnit> units() const { return units_; }
  void add(CodeUnit unit);
  /// Returns whether there was anything new.
  bool save();

 private:
  std::string key_;
  SourceLocation where_;
  std::vector<LoadedUnit> units_;
  std::size_t saved_ = 0;
};

}  // namespace kernscope::core::emulator
