#include <gtest/gtest.h>

#include <random>

#include "exec/common/host_layout.hpp"
#include "tests/support/first_seed.hpp"

namespace kernscope::core::test {
namespace {

TEST(HostLayout, AgreesWithAListOfEachBytesAddress) {
  std::mt19937_64 random(first_seed());
  for (int turn = 0; turn < 500; ++turn) {
    exec::HostLayout layout{.address = 1000, .row = 1 + random() % 9, .rows = 1 + random() % 4};
    layout.row_pitch = layout.row + random() % 5;
    layout.slice_pitch = layout.rows * layout.row_pitch + random() % 20;
    const std::uint64_t first = 990 + random() % (2 * layout.slice_pitch);
    const std::uint64_t size = random() % layout.slice_pitch;
    OffsetSet offsets;
    OffsetSet addresses;
    std::uint64_t offset = 0;
    for (std::uint64_t slice = 0; slice < 3; ++slice) {
      for (std::uint64_t row = 0; row < layout.rows; ++row) {
        for (std::uint64_t byte = 0; byte < layout.row; ++byte, ++offset) {
          const std::uint64_t address = 1000 + slice * layout.slice_pitch + row * layout.row_pitch + byte;
          if (address < first || address >= first + size) continue;
          offsets.append(offset, 1);
          addresses.append(address, 1);
        }
      }
    }
    const auto [start, count] = layout.offsets_at(first, size);
    ASSERT_EQ(OffsetSet(start, count), offsets) << "turn " << turn;
    ASSERT_EQ(layout.addresses_at(offsets), addresses) << "turn " << turn;
  }
}

}  // namespace
}  // namespace kernscope::core::test
