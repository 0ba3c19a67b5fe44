#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/support/mapped.hpp"

namespace kernscope::core {

/// "1 float", "2 floats".
std::string counted(std::uint64_t count, std::string_view noun);

/// "unknown KIND 'NAME'", with the nearest valid name if one is close, and the list of valid names.
std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid);

/// `text` with control characters and invalid UTF-8 spelled as \xNN, so that it cannot steer a terminal.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
/// At spaces, except where quotes group words as in a shell. Throws InputError for an open quote.
std::vector<std::string> split_words(std::string_view text);

/// "a", "a and b", "a, b and c". There is at least one.
std::string listed(const std::vector<std::string>& items);

/// The `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  return mapped(items, [](const auto& item) { return std::string(item.name); });
}

/// The item called `name`, or null.
template <class Items>
auto find_named(Items& items, std::string_view name) -> decltype(&*std::begin(items)) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

}  // namespace kernscope::core
