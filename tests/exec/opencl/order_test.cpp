#include "tests/exec/marked_lines.hpp"
#include "tests/exec/opencl/checked_host.hpp"
#include "tests/exec/random_commands.hpp"

namespace kernscope::core::test {
namespace {

class OpenClOrder : public Exec, public testing::WithParamInterface<Pattern> {};

TEST_P(OpenClOrder, TellsAPatternFromItsFaultyTwin) {
  const Pattern& pattern = GetParam();
  expect_clean(exec(pattern.name));
  if (!pattern.message.empty())
    expect_fault(exec(pattern.name + "-bug"), "tests/exec/opencl/host/order_scenarios.cpp", pattern);
  // PoCL may have ended the command already, and then calls back on the thread that holds the lock.
  if (pattern.name == "callback") return;
  SKIP_WITHOUT_OPENCL();
  EXPECT_EQ(run_process({kHostProgram, pattern.name}).out, "ok\n");
}

INSTANTIATE_TEST_SUITE_P(
    Exec, OpenClOrder,
    testing::Values(
        Pattern{
            "stack",
            "the host reads byte 8 of a host array, while clEnqueueReadBuffer on queue 1 may still write it"},
        Pattern{"heap", "the host reads byte 10000 of a host array"},
        Pattern{"refill", "the host had done so before this call"},
        Pattern{
            "parts",
            "clEnqueueFillBuffer on queue 2 writes buffer[1024..1031], which kernel 'set' on queue 1 writes"},
        Pattern{"late_queue", "which kernel 'set' on queue 1 writes"},
        Pattern{"late_filled", "which kernel 'set' on queue 1 writes"},
        Pattern{"group_copy", "writes x[8], which kernel 'k' on queue 1 reads"},
        Pattern{"map", "while clEnqueueMapBuffer on queue 1 may still write it"},
        Pattern{"lent", "while kernel 'set' on queue 1 may still write out[0..31]"},
        Pattern{"copied", "the host reads bytes 0 to 15 of a host array"},
        Pattern{"map_rows", "while clEnqueueMapImage on queue 1 may still write it"},
        Pattern{"map_lent_rows", "while clEnqueueMapImage on queue 1 may still write it"},
        Pattern{"lent_rows", "the host writes image[140]"},
        Pattern{"copied_rows", "the host reads bytes 0 to 15 of a host array"}, Pattern{"neighbours"},
        Pattern{"callback"}),
    [](const auto& row) { return row.param.name; });

TEST_F(Exec, SaysWhenAKernelsBytesAreNotKnownToALaterQueue) {
  EXPECT_THAT(exec("late_large-bug").err, HasSubstr("so its bytes are not known; --strict reports"));
  EXPECT_THAT(exec("late_large-bug", {"--strict"}).err, HasSubstr("which kernel 'set' on queue 1 writes"));
}

TEST_F(Exec, AgreesWithAPlainModelOnRandomCommands) {
  check_random_commands(Api::OpenCL, {kHostProgram, "script"});
}

}  // namespace
}  // namespace kernscope::core::test
