#pragma once

// Plain structs as bytes, for the code cache. Fields are found by reflection, so a new one cannot be left out
// of an entry or a key. Only the build that wrote the bytes reads them.

#include <boost/pfr/core.hpp>
#include <llvm/ADT/StringMap.h>

#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <variant>
#include <vector>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {

namespace packing {

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Numbers = std::ranges::contiguous_range<T> && Number<std::ranges::range_value_t<T>>;

/// Sites repeat a few paths and function names many times, so such a text is written only once.
inline constexpr std::size_t kLongestSharedText = 4096;

class Writer {
 public:
  template <class T>
  void operator()(const T& value) {
    if constexpr (Number<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      write_text(value);
    } else if constexpr (std::ranges::range<T>) {
      write_range(value);
    } else if constexpr (kIs<T, std::optional>) {
      (*this)(value.has_value());
      if (value) (*this)(*value);
    } else if constexpr (kIs<T, std::variant>) {
      (*this)(value.index());
      std::visit(*this, value);
    } else if constexpr (kIs<T, std::pair>) {
      (*this)(value.first);
      (*this)(value.second);
    } else {
      boost::pfr::for_each_field(value, [this](const auto& field) { (*this)(field); });
    }
  }

  std::string bytes;

 private:
  void write_text(const std::string& text) {
    const std::uint32_t known = text.size() <= kLongestSharedText ? texts_.lookup(text) : 0;
    (*this)(known);
    if (known != 0) return;
    write_range(text);
    if (text.size() <= kLongestSharedText) texts_.try_emplace(text, texts_.size() + 1);
  }

  template <class T>
  void write_range(const T& range) {
    (*this)(std::ranges::size(range));
    if constexpr (Numbers<T>) {
      bytes.append(reinterpret_cast<const char*>(range.data()), range.size() * sizeof range[0]);
    } else {
      for (const std::ranges::range_value_t<T>& element : range) (*this)(element);
    }
  }

  llvm::StringMap<std::uint32_t> texts_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  void operator()(T& value) {
    if constexpr (Number<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = read_text();
    } else if constexpr (std::ranges::range<T>) {
      read_range(value);
    } else if constexpr (kIs<T, std::optional>) {
      if (read<bool>()) value = read<typename T::value_type>();
    } else if constexpr (kIs<T, std::variant>) {
      read_variant(value);
    } else if constexpr (kIs<T, std::pair>) {
      (*this)(value.first);
      (*this)(value.second);
    } else {
      boost::pfr::for_each_field(value, [this](auto& field) { (*this)(field); });
    }
  }

 private:
  template <class T>
  T read() {
    T value{};
    (*this)(value);
    return value;
  }

  std::string_view take(std::size_t size) {
    invariant(size <= rest_.size(), "a cache entry is read as it was written");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view read_text() {
    if (const auto known = read<std::uint32_t>()) return texts_.at(known - 1);
    const std::string_view text = take(read<std::size_t>());
    return text.size() <= kLongestSharedText ? texts_.emplace_back(text) : text;
  }

  template <class T>
  void read_range(T& range) {
    const auto size = read<std::size_t>();
    if constexpr (kIs<T, std::vector>) range.resize(size);
    if constexpr (requires { typename T::key_type; }) {
      for (std::size_t i = 0; i < size; ++i) range.insert(read<typename T::value_type>());
    } else {
      for (auto& element : range) (*this)(element);
    }
  }

  template <class... Alternatives>
  void read_variant(std::variant<Alternatives...>& value) {
    auto left = read<std::size_t>();
    ((left-- == 0 ? void(value = read<Alternatives>()) : void()), ...);
  }

  std::string_view rest_;
  std::vector<std::string_view> texts_;
};

}  // namespace packing

template <class... Values>
std::string pack(const Values&... values) {
  packing::Writer writer;
  (writer(values), ...);
  return std::move(writer.bytes);
}

/// The values must be new, and of the types that were packed.
template <class... Values>
void unpack(std::string_view bytes, Values&... values) {
  packing::Reader reader(bytes);
  (reader(values), ...);
}

}  // namespace kernscope::core::emulator
