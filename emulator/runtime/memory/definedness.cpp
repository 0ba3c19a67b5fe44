#include "emulator/runtime/memory/definedness.hpp"

#include <algorithm>
#include <cstring>

namespace kernscope::core::emulator {

void Definedness::make_bits() {
  if (bits_.data() != nullptr || size_ == 0) return;
  bits_ = Pages(size_);
  std::memset(bits_.data(), 0xff, written_prefix_);
}

void Definedness::mark_written(std::uint64_t offset, std::uint64_t size) {
  if (size == 0) return;
  if (offset > written_prefix_) make_bits();
  if (bits_.data() != nullptr) std::memset(bits_.data() + offset, 0xff, size);
  if (offset <= written_prefix_) written_prefix_ = std::max(written_prefix_, offset + size);
}

void Definedness::take_bits(std::uint64_t offset, Definedness& source, std::uint64_t source_offset,
                            std::uint64_t size) {
  if (source.is_whole() || source_offset + size <= source.written_prefix_) {
    mark_written(offset, size);
    return;
  }
  source.make_bits();
  make_bits();
  std::memmove(bits_.data() + offset, source.bits_.data() + source_offset, size);
  written_prefix_ = std::min(written_prefix_, offset);
}

void Definedness::mark_all_written() {
  if (keeps_bits_) mark_written(written_prefix_, size_ - written_prefix_);
  if (!keeps_bits_) bits_ = {};
  written_prefix_ = size_;
}

void Definedness::keep_bits() {
  keeps_bits_ = true;
  bytes_to_search_ = 0;
  catch_up_with_host();
}

bool Definedness::is_whole() {
  constexpr std::uint64_t kStep = 4096;
  catch_up_with_host();
  while (bits_.data() != nullptr && written_prefix_ < size_) {
    const std::byte* next = bits_.data() + written_prefix_;
    const std::uint64_t count = std::min(kStep, size_ - written_prefix_);
    if (!is_filled({next, count}, std::byte{0xff})) return false;
    written_prefix_ += count;
  }
  if (written_prefix_ == size_) mark_all_written();
  return written_prefix_ == size_;
}

std::byte Definedness::bits_at(std::uint64_t offset) const {
  if (bits_.data() != nullptr) return bits_.data()[offset];
  return offset < written_prefix_ ? std::byte{0xff} : std::byte{0};
}

bool Definedness::has_all_set() const {
  return bits_.data() != nullptr ? is_filled(bits_.bytes(), std::byte{0xff}) : written_prefix_ == size_;
}

std::vector<std::byte> Definedness::all_bits() const {
  if (has_all_set()) return {};
  if (bits_.data() != nullptr) return {bits_.bytes().begin(), bits_.bytes().end()};
  std::vector<std::byte> all(size_);
  std::fill_n(all.begin(), written_prefix_, std::byte{0xff});
  return all;
}

bool Definedness::has_bits(std::span<const std::byte> all) const {
  if (all.size() != size_) return all.empty() && has_all_set();
  if (bits_.data() != nullptr) return std::memcmp(all.data(), bits_.data(), size_) == 0;
  return is_filled(all.first(written_prefix_), std::byte{0xff}) &&
         is_filled(all.subspan(written_prefix_), std::byte{0});
}

Definedness Definedness::copy() const {
  Definedness result(size_);
  result.written_prefix_ = written_prefix_;
  result.bits_ = bits_.copy();
  return result;
}

bool Definedness::is_copy_of(const Definedness& other) const {
  return size_ == other.size_ && written_prefix_ == other.written_prefix_ && bits_.is_copy_of(other.bits_);
}

std::byte* Definedness::bits_for_launch(bool may_lose) {
  if (!is_whole() || may_lose) make_bits();
  if (may_lose) written_prefix_ = 0;
  return bits_.data();
}

}  // namespace kernscope::core::emulator
