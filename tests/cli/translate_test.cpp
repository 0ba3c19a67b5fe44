// Stencils and AMD IL in each command.

#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

std::string sample(const std::string& name) { return project_file("samples/" + name); }

TEST(Translate, PrintsCodeThatRunsAsOpenCL) {
  Scratch scratch;
  const std::string stencil = scratch.write("twice.stencil", "rank = 1\ninputs = ['u']\ninit = '2 * u[p]'");
  const ProcessResult code = kernscope({"translate", stencil, "--shape", "3"});
  EXPECT_THAT(code.out, HasSubstr("#line 3"));
  EXPECT_THAT(run_kernel(code.out, "4/4", "u=float[3]:iota=1 out=float[3]").values<float>("out"),
              ElementsAre(2, 4, 6));
  EXPECT_EQ(kernscope({"translate", sample("il/md5.il")}).out,
            kernscope({"translate", sample("il/md5.toml")}).out);
  EXPECT_THAT(kernscope({"translate", sample("matmul.toml")}).err, HasSubstr("has no translation"));
}

TEST(Translate, TilesAStencilAsFarAsTheDeviceHasRoom) {
  Scratch scratch;
  const auto code_for = [&](int radius) {
    return kernscope({"translate", "--shape", "512,512",
                      scratch.write("far.stencil",
                                    "rank = 2\ninputs = ['u']\nterm = [{ over = 'a', expr = 'u[n]' }]\n"
                                    "neighbourhoods.a.moore = " +
                                        std::to_string(radius))})
        .out;
  };
  EXPECT_THAT(code_for(1), HasSubstr("local float u_tile[18][18]"));
  EXPECT_THAT(code_for(40), HasSubstr("local float u_tile[88][88]"));
  EXPECT_THAT(code_for(60), AllOf(HasSubstr("kernel void"), Not(HasSubstr("local float"))));
}

TEST(Translate, GivesThePlaceOfAMistakeAndStatus2) {
  Scratch scratch;
  for (const auto& [name, text] :
       {std::pair("bad.il", "il_ps_2_0\nendloop\nend"), {"bad.stencil", "rank = 1\nimputs = 1"}}) {
    const ProcessResult result = kernscope({"translate", scratch.write(name, text)});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(std::string(name) + ":2:"));
  }
}

TEST(TranslatedSamples, AgreeWithTheReference) {
  for (const char* name : {"bilateral", "convolution", "heat", "laplacian", "laplacian27"}) {
    const ProcessResult diff =
        kernscope({"diff", sample("stencils/" + std::string(name) + ".toml"), "--against", "reference"});
    EXPECT_EQ(diff.status, 0) << diff.out << diff.err;
  }
}

TEST(TranslatedSamples, GetALaunchFileFromInit) {
  Scratch scratch;
  for (const char* name : {"stencils/laplacian27.stencil", "il/nbody.il"}) {
    ASSERT_EQ(kernscope({"init", sample(name), "--force", "-o", scratch.path("made.toml")}).status, 0);
    EXPECT_THAT(report_of({"run", scratch.path("made.toml")}, 0)["launches"], testing::SizeIs(1));
  }
}

TEST(TranslatedSamples, RunWithNoLaunchFile) {
  EXPECT_THAT(report_of({"run", sample("stencils/heat.stencil"), "--arg", "u=float[2,3,4]:fill=1", "--arg",
                         "out=float[2,3,4]"},
                        0)["findings"],
              IsEmpty());
}

TEST(TranslatedSamples, StepByTheirOwnLinesAndShowRegisters) {
  const ProcessResult il =
      kernscope({"debug", sample("il/md5.toml")}, {.input = "break 13\nrun\nprint/x r0\nnext\nnext\n"});
  EXPECT_THAT(il.out,
              AllOf(HasSubstr("ftoi r1.0y00, v0"), HasSubstr("0x67452301"), HasSubstr("breakc_relop(ge)")))
      << il.err;
  const ProcessResult stencil = kernscope({"debug", sample("stencils/laplacian.toml")},
                                          {.input = "break 9 workitem 2 0 0\nrun\nprint out_value\n"});
  EXPECT_THAT(stencil.out, AllOf(HasSubstr("expr = \"u[n]\""), HasSubstr("out_value = -12"))) << stencil.err;
}

}  // namespace
}  // namespace kernscope::core::test
