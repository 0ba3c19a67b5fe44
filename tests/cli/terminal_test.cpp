#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

TEST(Terminal, ColourAppearsOnlyThere) {
  const std::vector<std::string> command{"run", project_file("tests/cases/opencl/oob-negative-index.toml")};
  EXPECT_THAT(kernscope(command, {.environment = {"TERM=xterm", "NO_COLOR="}, .terminal = true}).out,
              HasSubstr("\x1b[1;31merror:"));
  EXPECT_THAT(kernscope(command, {.environment = {"TERM=xterm", "NO_COLOR=1"}, .terminal = true}).out,
              Not(HasSubstr("\x1b[1")));
  EXPECT_THAT(kernscope(command, {.environment = {"TERM=xterm"}}).out,
              AllOf(HasSubstr("error:"), Not(HasSubstr("\x1b"))));
}

TEST(Terminal, ALongRunShowsProgressAndCtrlCSaysWhereItStands) {
  Scratch scratch;
  const std::string source = scratch.write("k.cl", "kernel void k() {\n  while (get_group_id(0) == 3) {}\n}");
  const ProcessResult result = kernscope(
      {"run", source, "--global", "4", "--local", "1", "--timeout", "60"},
      {.environment = {"TERM=xterm"}, .terminal = true, .interrupt_after = "running k on emulator: 75%"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("k.cl:2:3:"), HasSubstr("interrupted: 1 work-item in this loop")));
}

TEST(Terminal, AKernelCannotPrintEscapes) {
  Scratch scratch;
  const std::string source = scratch.write("k.cl", R"(kernel void k() { printf("\033[2J"); })");
  EXPECT_THAT(kernscope({"run", source, "--global", "1"}).out, testing::StartsWith("\\x1b[2J\n"));
}

}  // namespace
}  // namespace kernscope::core::test
