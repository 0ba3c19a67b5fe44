#pragma once

#include <string_view>

#include "model/types/signature.hpp"

namespace kernscope::core::emulator {

/// The words that a kernel's author uses.
struct Terms {
  std::string_view item;
  std::string_view group;
};

constexpr Terms terms_of(Api api) {
  return api == Api::Cuda ? Terms{"thread", "block"} : Terms{"work-item", "group"};
}

}  // namespace kernscope::core::emulator
