// Prints recorded.txt, from the first CUDA device.
#include <fmt/format.h>

#include "library/session/run/backends.hpp"
#include "tests/emulator/runtime/matrix/run_family.hpp"

int main() try {
  using namespace kernscope::core::test::matrix;
  const auto backend = kernscope::core::open_backend("cuda");
  fmt::print("# Made by kernscope-record-matrix on {}\n", backend->device().description);
  for (const Family& family : all_families()) {
    for (const auto& [form, digest] : run_family(family, *backend)) fmt::print("{:016x} {}\n", digest, form);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
