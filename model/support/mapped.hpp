#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace kernscope::core {

/// What `make` gives for each item.
template <class Items, class Make>
auto mapped(const Items& items, const Make& make) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(make, *std::begin(items)))>> results;
  if constexpr (requires { std::size(items); }) results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(make, item));
  return results;
}

}  // namespace kernscope::core
