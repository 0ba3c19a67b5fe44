// Threads count in copies of their own. One thread, which has none, says what they must reach.

#include <fmt/format.h>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

void expect_same_on_threads(const std::string& type, const std::string& body,
                            const std::string& other = "other") {
  SCOPED_TRACE(body);
  const std::string source = fmt::format(R"(#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
      #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
      kernel void k(global {0}* bins, global {0}* other, global const {0}* in) {{
        const {0} value = in[get_global_id(0)] * ({0})0x9e3779b97f4a7c15;
        const int bin = get_global_id(0) * 7 % 61;
        {1}
      }})",
                                         type, body);
  const std::string file =
      fmt::format(R"(buffers.bins = {{ type = "{0}", shape = 64, random = {{ seed = 1 }} }}
      buffers.other = {{ type = "{0}", shape = 64, fill = 3 }}
      buffers.in = {{ type = "{0}", shape = 32768, random = {{ seed = 2, low = 0, high = 1000000 }} }}
      launch = [{{ kernel = "k", global = [32768], local = [64], args = ["bins", "{1}", "in"], repeat = 2 }}])",
                  type, other);
  const KernelRun alone = run_file(source, file, {.backend_options = {.threads = 1}});
  const KernelRun together = run_file(source, file, {.backend_options = {.threads = 3}});
  EXPECT_EQ(together.findings(), alone.findings());
  EXPECT_EQ(together.values<int>("bins"), alone.values<int>("bins"));
}

TEST(Counters, ReachWhatOneThreadDoesForEachOperationAndType) {
  for (const char* type : {"int", "uint", "long", "ulong"}) {
    for (const char* operation : {"add", "sub", "min", "max", "and", "or", "xor"})
      expect_same_on_threads(type,
                             fmt::format("if (value % 97 == 0) atom_{}(bins + bin, value);", operation));
  }
}

TEST(Counters, StayInTheirBufferIfAnythingElseTouchesIt) {
  expect_same_on_threads("int", "atom_add(bins + bin, value); if (get_global_id(0) == 0) other[63] = 5;",
                         "bins");
  expect_same_on_threads("int",
                         "if (bin < 30) atom_add(bins + bin, value); else atom_max(bins + bin, value);");
  expect_same_on_threads("int", "atom_add(bins + bin, bins[63]);");
}

TEST(Counters, AreCountedOnceWhenARaceHasTheLaunchRunAgain) {
  expect_same_on_threads("int", "atom_add(bins + bin + 10, value); other[bin] = value;");
}

}  // namespace
}  // namespace kernscope::core::test
