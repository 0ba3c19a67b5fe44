#pragma once

#include "tests/support/scratch.hpp"

namespace kernscope::core::test {

/// An X server of this process's own, with settings and caches that no other shares. Without Xvfb, Qt draws
/// off the screen.
class Display {
 public:
  Display();
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

 private:
  Scratch home_;
  int server_ = 0;
};

}  // namespace kernscope::core::test
