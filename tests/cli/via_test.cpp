// --via, through wrapper commands that stand in for ssh.

#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

class Via : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_OPENCL(); }

  /// A --via value that runs `script`, with the worker as "$1".
  std::string through(const std::string& script) {
    return "sh '" + scratch.write("my wrapper.sh", script) + "'";
  }

  ProcessResult run_via(const std::string& script,
                        const std::string& file = project_file("samples/matmul.toml")) {
    return kernscope({"run", file, "--on", "opencl", "--via", through(script), "--timeout", "60"});
  }

  Scratch scratch;
};

TEST_F(Via, ADiffWorksOverPipesAfterALoginBanner) {
  const Json report = report_of({"diff", project_file("samples/matmul.toml"), "--against", "opencl", "--via",
                                 through("echo Welcome; cat | \"$1\" | cat")},
                                0);
  EXPECT_EQ(report["launches"][1]["device"], "remote opencl:0");
  EXPECT_EQ(report["comparisons"][2]["compared"], 65536);
}

TEST_F(Via, IncludedFilesTravelWithTheSource) {
  scratch.write("here/common/a.h", "#include <b.h>\n");
  scratch.write("here/headers/b.h", "#define VALUE 7\n");
  const std::string file = write_launch(
      scratch, "here/src/k", "#include \"../common/a.h\"\nkernel void k(global int* x) { *x = VALUE; }",
      "options = '-I ../headers'\nbuffers.x = { type = 'int', shape = 1 }\nexpect.x.fill = 7\n"
      "launch = [{ kernel = 'k', global = 1, args = ['x'] }]");
  // The worker's own view of the folder, which is none, must not be used.
  const std::string command = through(R"(cd /; exec "$1")");
  const ProcessResult result =
      kernscope({"run", "src/k.toml", "--on", "opencl", "--via", command}, {.folder = scratch.path("here")});
  EXPECT_EQ(result.status, 0) << result.err;
  scratch.write("here/headers/b.h", "#error in the header\n");
  EXPECT_THAT(run_via(R"(exec "$1")", file).err,
              AllOf(HasSubstr("error: " + scratch.path("here/headers/b.h")), HasSubstr("in the header")));
}

TEST_F(Via, AConnectionLostInATransferIsStatus3) {
  const ProcessResult result =
      run_via(R"(dd bs=1 count=20000 2>/dev/null | "$1"; echo broken pipe >&2; exit 255)");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("the connection to device opencl:0 was lost while writing a buffer"),
                    HasSubstr("exit status 255"), HasSubstr("broken pipe")));
}

TEST_F(Via, AConnectionLostInALaunchIsStatus3) {
  const std::string file =
      write_launch(scratch, "k", "kernel void k(volatile global int* x) { while (*x == 0) {} }",
                   "buffers.x = { type = 'int', shape = 1, fill = 0 }\nlaunch = [{ kernel = 'k', global = 1, "
                   "args = ['x'] }]");
  // The link goes down once the request to launch has passed.
  const ProcessResult result = run_via(R"(log="$0.log"; : > "$log"; exec 3<&0
    tee "$log" <&3 | "$1" & worker=$!
    until grep -qa shared_bytes "$log"; do sleep 0.05; done; kill $worker; pkill -P $$; exit 255)",
                                       file);
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("was lost while running kernel 'k'"));
}

TEST_F(Via, MistakesAreNamed) {
  const std::string file = project_file("samples/saxpy.toml");
  EXPECT_THAT(kernscope({"run", file, "--on", "opencl", "--via", "no-such-command box"}).err,
              HasSubstr("cannot start the --via command no-such-command"));
  EXPECT_THAT(kernscope({"run", file, "--on", "opencl", "--via", "env", "--worker", "/absent"}).err,
              AllOf(HasSubstr("give it with --worker"), HasSubstr("/absent")));
  EXPECT_THAT(kernscope({"run", file, "--via", "env"}).err, HasSubstr("name the device with --on"));
}

}  // namespace
}  // namespace kernscope::core::test
