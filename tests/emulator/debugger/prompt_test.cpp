#include "model/data/npy.hpp"
#include "tests/support/conversation.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

const std::string kTour = project_file("tests/emulator/debugger/kernels/tour.toml");
constexpr const char* kPrompt = "(kernscope) ";

std::string endless_launch(Scratch& scratch) {
  return write_launch(scratch, "endless", R"(kernel void endless(global uint* out) {
    for (uint turn = 0; turn != 1; turn += 2) {
      if (turn == 0) printf("under way\n");
      out[0] = turn;
    }
  })",
                      "[buffers.out]\ntype = 'uint'\nshape = [1]\n[[launch]]\nkernel = 'endless'\nglobal = "
                      "[1]\nargs = ['out']");
}

class PromptOnTerminal : public testing::Test {
 protected:
  ProcessOptions options() {
    return {.environment = {"TERM=xterm", "XDG_STATE_HOME=" + scratch.path("state")}, .terminal = true};
  }

  /// What comes between the keys and the next prompt.
  static std::string type(Conversation& prompt, std::string_view keys) {
    prompt.send(keys);
    const std::string echo = prompt.read_through("\n");
    return echo + prompt.read_through(kPrompt);
  }

  Scratch scratch;
};

TEST_F(PromptOnTerminal, EditsCompletesAndRemembersLines) {
  Conversation prompt({"debug", kTour}, options());
  prompt.read_through(kPrompt);
  EXPECT_THAT(type(prompt, "tbr\twei\t\r"), HasSubstr("in weigh"));
  EXPECT_THAT(type(prompt, "run\r"), HasSubstr("weigh (from=&in[0], probe=&probe)"));
  EXPECT_THAT(type(prompt, "p pro\t->at\r"), HasSubstr("probe->at = {0, 1}"));
  // The left arrow, backspace, and Ctrl-A.
  EXPECT_THAT(type(prompt,
                   "in[12]\x1b[D\x7f"
                   "4\x01print \r"),
              HasSubstr("in[14] = 14"));
  EXPECT_THAT(type(prompt, "next\r"), HasSubstr("10\t"));
  EXPECT_THAT(type(prompt, "\r"), HasSubstr("11\t")) << "an empty line repeats a step";
  EXPECT_THAT(type(prompt, "\x1b[A\x1b[A\r"), HasSubstr("in[14] = 14"));
  EXPECT_THAT(type(prompt, "reverse-\t"), HasSubstr("reverse-continue  reverse-finish"));
  EXPECT_THAT(type(prompt, "\x03"), Not(HasSubstr("error"))) << "Ctrl-C drops the line";
  EXPECT_THAT(type(prompt, "print 6 * 7\r"), HasSubstr("6 * 7 = 42"));
  prompt.send("\x04");
  EXPECT_EQ(prompt.finish(), 0);

  Conversation later({"debug", kTour}, options());
  later.read_through(kPrompt);
  EXPECT_THAT(type(later, "\x1b[A\r"), HasSubstr("6 * 7 = 42"));
}

TEST_F(PromptOnTerminal, CtrlCStopsAnEndlessKernelAsOftenAsItIsAsked) {
  Conversation prompt({"debug", endless_launch(scratch)}, options());
  prompt.read_through(kPrompt);
  for (int time = 0; time < 2; ++time) {
    prompt.send("run\r");
    prompt.read_through("under way");
    prompt.send("\x03");
    prompt.read_through("Interrupted.");
    prompt.read_through(kPrompt);
    EXPECT_THAT(type(prompt, "print turn % 2\r"), HasSubstr("turn % 2 = 0"));
  }
  prompt.send("quit\r");
  EXPECT_EQ(prompt.finish(), 0);
}

TEST(Prompt, TheTimeLimitIsForEachCommand) {
  Scratch scratch;
  const ProcessResult result = kernscope({"debug", endless_launch(scratch), "--timeout", "0.2"},
                                         {.input = "run\ncontinue\nbacktrace\n"});
  EXPECT_THAT(result.out, testing::ContainsRegex("Interrupted.*Interrupted.*#0  endless"));
}

TEST(Prompt, RunsFilesThenCommandsThenItsInput) {
  Scratch scratch;
  const std::string script =
      scratch.write("from windows.txt", "\xef\xbb\xbf# A comment\r\n\r\nbreak 21 workitem 5\r\nrun");
  const ProcessResult result = kernscope({"debug", kTour, "-x", script, "--ex", "print i"},
                                         {.input = "print lane\r\nquit\nprint n\n"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(result.out, testing::EndsWith("i = 5\n(kernscope) print lane\nlane = 1\n(kernscope) quit\n"));
}

TEST(Prompt, ABatchFailsWithThePlaceOfAWrongCommand) {
  Scratch scratch;
  const ProcessResult result =
      kernscope({"debug", kTour, "--batch", "-x", scratch.write("script", "start\nprint lanes\nprint n\n")});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("script:2: error: unknown name 'lanes'"));
  EXPECT_THAT(result.out, HasSubstr("n = 4"));
}

TEST(Prompt, RefusesWhatItCannotOpen) {
  Scratch scratch;
  EXPECT_EQ(kernscope({"debug", scratch.path("missing.toml")}).status, 2);
  EXPECT_EQ(kernscope({"debug", kTour, "-x", scratch.path("missing")}).status, 2);
  const ProcessResult broken =
      kernscope({"debug", scratch.write("k.cl", "kernel void k() { oops; }"), "--global", "1"});
  EXPECT_EQ(broken.status, 2);
  EXPECT_THAT(broken.err, HasSubstr("k.cl:1:19"));
}

TEST(Prompt, TakesABareKernelAndSavesItsBuffers) {
  Scratch scratch;
  const std::string source =
      scratch.write("k.cl", "kernel void k(global uchar* x) {\n  x[get_global_id(0)] += 1;\n}");
  kernscope({"debug", source, "--global", "2", "--arg", "x=uchar[2]:fill=3", "--out", scratch.path("out")},
            {.input = "set x[1] = 8\nrun\n"});
  EXPECT_THAT(read_npy(scratch.path("out/x.npy")).data, ElementsAre(std::byte{4}, std::byte{9}));
}

TEST(Prompt, AKernelsTextCannotSteerTheTerminal) {
  Scratch scratch;
  const std::string source =
      scratch.write("k.cl", "kernel void k() {\n  printf(\"\\x1b[2J\"); // \x1b[1m\n}");
  const ProcessResult result =
      kernscope({"debug", source, "--global", "1"}, {.input = "start\nlist\nnext\nprint \x1b\n"});
  EXPECT_THAT(result.out, HasSubstr("\\x1b[2J\n3\t}"));
  EXPECT_THAT(result.out + result.err, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace kernscope::core::test
