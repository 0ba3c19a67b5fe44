#pragma once

namespace kernscope::core {

/// A base for what may be neither copied nor moved.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

}  // namespace kernscope::core
