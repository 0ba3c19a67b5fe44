#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulator/abi/source_map.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/place.hpp"
#include "model/languages/ptx/syntax.hpp"

namespace kernscope::core::emulator::ptx {

/// Where a source variable is kept.
struct Home {
  std::uint32_t variable = 0;
  Place place;
};

/// A function, an inlined call or a pair of braces.
struct SourceBlock {
  std::uint32_t scope = kFileScope;
  std::string start;  ///< The labels around its code.
  std::string end;
  bool is_function = false;
  bool is_system = false;  ///< It is in one of the toolkit's headers.
  std::vector<Home> homes;
};

struct SourceBlocks {
  std::vector<Home> file_homes;
  /// By PTX function. Each list starts with the function itself, and a block comes before those inside it.
  std::map<std::string, std::vector<SourceBlock>> functions;
};

/// Adds the DWARF's scopes and variables to the map.
SourceBlocks read_scopes(const core::ptx::Module& module, SourceMap& map);

}  // namespace kernscope::core::emulator::ptx
