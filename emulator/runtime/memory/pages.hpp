#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "emulator/abi/cache_line.hpp"

namespace kernscope::core::emulator {

inline bool is_filled(std::span<const std::byte> bytes, std::byte value) {
  // All bytes equal the first if each equals the one after it.
  return bytes.empty() ||
         (bytes.front() == value && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

/// Zeroed host memory, aligned and padded to kObjectAlignment. A large block costs nothing until it is
/// touched.
class Pages {
 public:
  Pages() = default;
  /// Throws BackendError if the system refuses.
  explicit Pages(std::uint64_t size);
  /// Stands for memory that someone else frees, however it is aligned.
  static Pages borrowed(std::span<std::byte> bytes);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  [[nodiscard]] std::byte* data() const { return bytes_.data(); }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// Has the system provide these bytes, as far as there are any, in one go. It is only a hint.
  void populate(std::uint64_t offset, std::uint64_t size) const;

  [[nodiscard]] Pages copy() const;
  [[nodiscard]] bool is_copy_of(const Pages& other) const;

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  std::span<std::byte> bytes_;
  std::span<std::byte> mapping_;  ///< Empty if the block came from the heap.
  bool is_borrowed_ = false;
};

}  // namespace kernscope::core::emulator
