#pragma once

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {

/// Runs a faulty kernel, which must give just the findings that it marks, and its mended twin, which must
/// give none. In the twin, MEND(x) is x and EITHER(faulty, mended) is its second part. Returns the faulty
/// run.
inline KernelRun expect_twins(const std::string& source, const std::string& range,
                              const std::string& arguments, const RunSettings& settings = {}) {
  RunSettings mended = settings;
  mended.options += " -DMEND(x)=x -DEITHER(a,b)=b";
  const KernelRun twin = run_kernel(source, range, arguments, mended);
  EXPECT_EQ(twin.text(), "");
  RunSettings faulty = settings;
  faulty.options += " -DMEND(x)= -DEITHER(a,b)=a";
  KernelRun run = run_kernel(source, range, arguments, faulty);
  EXPECT_THAT(marks_in(source), Not(IsEmpty()));
  EXPECT_TRUE(as_marked(run));
  return run;
}

}  // namespace kernscope::core::test
