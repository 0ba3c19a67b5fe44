#pragma once

#include <cstdint>

namespace kernscope::emulator {

class Group;

struct GroupCopy {
  struct Side {
    std::uint64_t address;
    std::uint64_t stride;  ///< In elements.
  };
  std::uint32_t site;
  Side destination;
  Side source;
  std::uint64_t elements;
  std::uint64_t element_size;
  std::uint64_t unpadded_size;
};

/// Carries out an asynchronous copy at once, with the checks of any other access.
void copy_for_group(Group& group, const GroupCopy& copy);

}  // namespace kernscope::emulator
