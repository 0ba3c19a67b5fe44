#pragma once

#include <fmt/format.h>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {

/// A launch on the buffers u and out. `contents` is a line of u's table, such as "fill = 1".
inline std::string launch_on(const Shape& shape, const std::string& contents, const char* type = "float") {
  return fmt::format(
      "[buffers.u]\ntype = '{0}'\nshape = [{1}]\n{2}\n[buffers.out]\ntype = '{0}'\nshape = [{1}]\n"
      "[[launch]]\nargs = {{ u = 'u', out = 'out' }}\n",
      type, fmt::join(shape, ", "), contents);
}

inline KernelRun run_stencil(const std::string& text, const std::string& launch_file,
                             const std::string& backend = "emulator") {
  return run_file(text, launch_file, {.backend = backend, .file_name = "test.stencil"});
}

}  // namespace kernscope::core::test
