#pragma once

#include <string>
#include <vector>

// Every matrix instruction that the emulator supports, as PTX that works on a region of memory of its own.
namespace kernscope::core::test::matrix {

/// Some registers of each lane.
struct Registers {
  std::string type;
  unsigned words = 0;
};

struct Form {
  std::string name;  ///< The opcode with its modifiers.
  /// Before it, %base is the region's address and %lane the lane's number. It leaves its results in the
  /// region.
  std::string code;
  /// A, B and C, which lie together in each lane's part of the region. Without any, it holds random bits.
  std::vector<Registers> operands;
};

struct Family {
  std::string name;
  std::vector<Form> forms;
  unsigned region_bytes = 0;
  unsigned trials = 1;
  bool in_shared_memory = false;
};

unsigned bits_in(const std::string& type);

/// "{%b32_4, %b32_5}" for the words from `first` on.
std::string register_list(const Registers& registers, unsigned first = 0);
/// Code that loads those registers from `4 * first` bytes after %at.
std::string load_registers(const Registers& registers, const std::string& space, unsigned first = 0);
/// Code that stores them at %at.
std::string store_registers(const Registers& registers, const std::string& space, unsigned first = 0);

std::vector<Family> product_families();
std::vector<Family> movement_families();
const std::vector<Family>& all_families();

}  // namespace kernscope::core::test::matrix
