#include "device/cuda/driver.hpp"

#include <fmt/format.h>

#include "model/support/error.hpp"

namespace kernscope::core::device::cuda {
namespace {

SharedLibrary open_library() {
  std::string problem;
  if (const auto library = SharedLibrary::open("libcuda.so.1", problem)) return *library;
  throw BackendError(fmt::format(
      "no CUDA driver was found ({}); a CUDA device needs NVIDIA's driver, but the emulator does not",
      problem));
}

}  // namespace

const Driver& driver() {
  static const Driver loaded{open_library()};
  return loaded;
}

std::string describe(Status status) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (driver().error_name.attempt(status, &name) != 0 || driver().error_text.attempt(status, &text) != 0) {
    return fmt::format("CUDA error {}", status);
  }
  return fmt::format("{} ({})", name, text);
}

void check(Status status, std::string_view call) {
  if (status != 0) throw BackendError(fmt::format("{} failed with {}", call, describe(status)));
}

}  // namespace kernscope::core::device::cuda
