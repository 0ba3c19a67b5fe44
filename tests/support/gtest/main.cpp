#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/gtest/needed_toolkit.hpp"
#include "tests/support/scratch.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  kernscope::core::test::NeededToolkit::watch();
  // Tests neither use nor fill the user's caches.
  const kernscope::core::test::Scratch caches;
  ::setenv("KERNSCOPE_CACHE_DIR", caches.path("code").c_str(), 1);
  ::setenv("POCL_CACHE_DIR", caches.path("pocl").c_str(), 1);
  ::setenv("XDG_CONFIG_HOME", caches.path("config").c_str(), 1);
  ::setenv("KERNSCOPE_PASSES", "verify", 0);
  // Property tests repeat exactly, unless RC_PARAMS asks for other cases.
  ::setenv("RC_PARAMS", "seed=1", 0);
  return RUN_ALL_TESTS();
}
