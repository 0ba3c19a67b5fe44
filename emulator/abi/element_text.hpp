#pragma once

#include <cstdint>
#include <string>

#include "emulator/abi/group_state.hpp"

// Names bytes of an object in the user's terms.
namespace kernscope::core::emulator {

/// "sums[1024]", "tile[4][1]", "data[12..15]" or "nodes[3] (4 bytes at offset 16)".
std::string element_text(const Declaration& array, std::int64_t offset, std::uint64_t size);

/// "1024 floats", "4x4 floats" or "3 floats and 2 bytes".
std::string extent_text(const Declaration& array, std::uint64_t size);

/// "reads", "writes" or "atomically updates".
std::string_view verb_of(AccessKind kind);

/// Where it is declared, if that is known.
std::vector<Note> declaration_notes(const Declaration& declaration);

}  // namespace kernscope::core::emulator
