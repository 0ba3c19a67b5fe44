#pragma once

#include <cfenv>

#include "model/support/immovable.hpp"

namespace kernscope::core {

/// A program that flushes subnormals or rounds differently must not change what its kernels compute.
class DefaultArithmetic : Immovable {
 public:
  DefaultArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultArithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace kernscope::core
