#include "tests/model/languages/il/il_run.hpp"

namespace kernscope::core::test {
namespace {

struct Mistake {
  std::string text;
  int line = 0;
  std::string cause;
};

void expect_refused(const std::string& text, const std::string& launch_file, const Mistake& mistake) {
  EXPECT_THAT(input_error_of([&] { run_il(text, launch_file); }),
              AllOf(testing::StartsWith(fmt::format("{}:", mistake.line)), HasSubstr(mistake.cause)))
      << mistake.text;
}

const std::string kLaunch = "[[launch]]\ndomain = [0, 0, 1, 1]\nargs = {}";

TEST(IlErrors, NameTheLineAndCauseOfAStatement) {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"mvo r0, r1", 2, "unknown opcode 'mvo'"},
           {"\n; a comment\nsample_l_resource(0)_sampler(0) r0, r1, r2", 4,
            "'sample_l' is only for graphics"},
           {"dcl_odepth", 2, "'dcl_odepth' is only for graphics"},
           {"lrp r0, r1, r2, r3", 2, "'lrp' is not supported"},
           {"mcall(0), (r0), (r1)", 2, "macros"},
           {"add r0, r1", 2, "takes 3 operands, not 2"},
           {"add r0, r1 r2", 2, "a comma is missing"},
           {"iadd_sat r0, r1, r1", 2, "takes no option"},
           {"iadd r0, r1_abs, r1", 2, "_abs is for floats"},
           {"mov r0, 1.0", 2, "dcl_literal"},
           {"mov r0, l3", 2, "l3 is not declared"},
           {"mov r0.yx, r1", 2, "no write mask"},
           {"mov r0, r1.xq", 2, "no swizzle"},
           {"mov r0, vAbsTid", 2, "only a compute kernel"},
           {"dcl_cb cb0[2]\nmov r0, cb0[2]", 3, "outside the declared cb0[2]"},
           {"dcl_cb cb0[2]\nmov cb0[0], r0", 3, "cannot write to cb0"},
           {"dcl_literal l0, 1, 2, 3, 4294967296", 2, "whole number"},
           {"dcl_resource_id(0)_type(cubemap)", 2, "_type(cubemap) is not supported"},
           {"dcl_lds_id(0) 16", 2, "only for compute kernels"},
           {"whileloop\nmov r0, r0", 2, "has no 'endloop'"},
           {"endif", 2, "no 'if' before it"},
           {"whileloop\nif_logicalz r0\nendloop", 4, "before the 'endif' of the 'if' on line 3"},
           {"if_logicalz r0\nelse\nelse\nendif", 4, "already has 'else'"},
           {"break", 2, "outside any loop"},
           {"call 3", 2, "there is no 'func 3'"},
           {"call 1\nendmain\nfunc 1\ncall 1\nendfunc", 5, "recursion"},
           {"endmain\nfunc 1\nmov r0, l0\nendfunc", 4, "l0 is not declared"},
           {"end\nmov r0, r0", 3, "nothing may follow"}}) {
    expect_refused("il_ps_2_0\n" + mistake.text + "\nend", kLaunch, mistake);
  }
  expect_refused("", kLaunch, {"", 1, "starts with il_ps_2_0"});
  expect_refused("il_ps_2_0\nmov r0, r0.0", kLaunch, {"", 2, "must be 'end'"});
}

TEST(IlErrors, NameTheLineAndCauseOfABinding) {
  const std::string buffers = buffer("a", "float4", "4, 6") + buffer("d", "double", "4") + "[[launch]]\n";
  for (const Mistake& mistake : std::vector<Mistake>{
           {"args = { cb0 = 'a' }", 6, "register 'g[]' is not bound"},
           {"args = { cb0 = 'a', g = 'a', o3 = 'a' }", 6, "unknown register 'o3'"},
           {"args = { cb0 = 'd', g = 'a' }", 6, "not double"},
           {"args = { cb0 = 'a', g = { buffer = 'a', width = 7 } }", 6, "'width' must be from 1"},
           {"domain = [0, 0, 6, 1]\nargs = ['a', 'a']", 6, "no whole number of groups of 4"},
           {"domain = [0, 0, 4]\nargs = ['a', 'a']", 6, "width and height"}}) {
    expect_refused("il_cs_2_0\ndcl_num_thread_per_group 4\ndcl_cb cb0[1]\nmov g[vaTid.x], cb0[0]\nend",
                   buffers + mistake.text, mistake);
  }
}

}  // namespace
}  // namespace kernscope::core::test
