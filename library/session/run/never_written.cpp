#include "library/session/run/never_written.hpp"

#include <algorithm>
#include <cstring>

namespace kernscope::core {
namespace {

template <class Word>
std::uint64_t count_zeros(std::span<const std::byte> bytes, bool skips_fourth) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < bytes.size() / sizeof(Word); ++i) {
    Word word;
    std::memcpy(&word, &bytes[i * sizeof word], sizeof word);
    count += word == 0 && (!skips_fourth || i % 4 != 3) ? 1 : 0;
  }
  return count;
}

}  // namespace

bool differ_where_never_written(const Array& got, const Array& expected, std::span<const std::byte> written) {
  std::byte any{};
  for (std::size_t i = 0; i < written.size(); ++i) any |= (got.data[i] ^ expected.data[i]) & ~written[i];
  return any != std::byte{};
}

void add_foreign_writes(Bytes& written, const Array& got, const Array& expected,
                        const std::vector<bool>& is_stored) {
  const std::size_t size = size_of(got.type.element.scalar);
  for (std::size_t i = 0; i < written.size(); ++i) {
    if (got.data[i] != expected.data[i] && !is_stored[i])
      std::fill_n(&written[i / size * size], size, std::byte{0xff});
  }
}

std::uint64_t leave_out(Array& got, const Array& expected, std::span<const std::byte> written) {
  std::byte* ours = got.data.data();
  const std::byte* theirs = expected.data.data();
  for (std::size_t i = 0; i < written.size(); ++i)
    ours[i] = (ours[i] & written[i]) | (theirs[i] & ~written[i]);
  const bool has_padding = got.type.element.width == 3;
  switch (size_of(got.type.element.scalar)) {
    case 1: return count_zeros<std::uint8_t>(written, has_padding);
    case 2: return count_zeros<std::uint16_t>(written, has_padding);
    case 4: return count_zeros<std::uint32_t>(written, has_padding);
    default: return count_zeros<std::uint64_t>(written, has_padding);
  }
}

}  // namespace kernscope::core
