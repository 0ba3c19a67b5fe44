#pragma once

#include <cfenv>

#include "model/support/immovable.hpp"

namespace kernscope::core {

/// A program that flushes subnormals or rounds differently must not change what its kernels compute.
class DefaultArithmetic : Immovable {
 public:
  // The whole environment takes several times as long to save and to load.
  DefaultArithmetic() {
    ::fegetmode(&modes_);
    std::fegetexceptflag(&flags_, FE_ALL_EXCEPT);
    ::fesetmode(FE_DFL_MODE);
  }
  ~DefaultArithmetic() {
    std::fexcept_t now{};
    std::fegetexceptflag(&now, FE_ALL_EXCEPT);
    if (now != flags_) std::fesetexceptflag(&flags_, FE_ALL_EXCEPT);
    ::fesetmode(&modes_);
  }

 private:
  femode_t modes_{};
  std::fexcept_t flags_{};
};

}  // namespace kernscope::core
