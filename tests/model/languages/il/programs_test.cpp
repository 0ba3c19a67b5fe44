#include <cmath>

#include "model/launch_file/launch_file.hpp"
#include "tests/model/languages/il/il_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

const std::string kPixel = "il_ps_3_0\ndcl_output_generic o0\n";
const std::string kInput =
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n";

IL_ON_EACH_BACKEND(IlPrograms);

TEST_P(IlPrograms, CopyATextureAndOnlyWarnOfWhatIsUnwritten) {
  const KernelRun run =
      run_il(kPixel + "dcl_output_generic o1\n" + kInput +
                 "sample_resource(0)_sampler(0) o0, v0.xyxx\nmov g[0], r0\nend",
             buffer("in", "float4", "48, 80", "random = { seed = 3 }") + buffer("out", "float4", "48, 80") +
                 buffer("kept", "float", "1", "fill = 5") + buffer("g", "float4", "1", "fill = 1") +
                 "[[launch]]\nargs = { i0 = 'in', o0 = 'out', o1 = 'kept', 'g[]' = 'g' }",
             GetParam());
  EXPECT_EQ(run.values<float>("out"), run.values<float>("in"));
  EXPECT_THAT(run.values<float>("kept"), ElementsAre(5));
  EXPECT_THAT(run.values<float>("g"), Each(0));
  EXPECT_THAT(run.findings(), testing::IsSupersetOf({"uninitialized at 3", "uninitialized at 6"}));
  EXPECT_THAT(run.report.findings, Each(testing::Field(&Finding::severity, Severity::Warning)));
}

TEST_P(IlPrograms, EndAnIntegerLoopByAFloatComparison) {
  std::string values;
  for (int k = 0; k < 17; ++k) values += fmt::format("{0}, {0}, {0}, {0}, ", k);
  for (const auto& [index, sum] : {std::pair("r0.x", 120U), {"r0.x + 1", 136U}}) {
    const std::string body = fmt::format(R"(dcl_literal l0, 0, 1, 16, 0
      mov r0, l0.x
      mov r1, l0.x
      whileloop
        breakc_relop(ge) r0.x, l0.z
        iadd r1, r1, g[{}]
        iadd r0, r0, l0.y
      endloop
      mov o0, r1
      end)",
                                         index);
    EXPECT_THAT(
        result(kPixel + body, buffer("g", "uint4", "17", "values = [" + values + "]") +
                                  buffer("out", "uint4", "1") + "[[launch]]\nargs = { o0 = 'out', g = 'g' }"),
        Each(sum));
  }
}

TEST_P(IlPrograms, MergeOneComponentIntegers) {
  std::string text = kPixel + kInput + "dcl_literal l0, 0.0, 1.0, 2.0, 3.0\n";
  for (int k = 0; k < 4; ++k)
    text += fmt::format("sample_resource(0)_sampler(0) r{}.x000, l0.{}0\n", k, "xyzw"[k]);
  text += "iadd r0, r0, r1.0x00\niadd r0, r0, r2.00x0\niadd r0, r0, r3.000x\niadd o0, r0, r0\nend";
  EXPECT_THAT(result(text, buffer("in", "int", "4", "iota = 1") + buffer("out", "int4", "1") +
                               "[[launch]]\nargs = { i0 = 'in', o0 = 'out' }"),
              ElementsAre(2, 4, 6, 8));
}

TEST_P(IlPrograms, WriteOnlyTheDomainAndDropWhatLiesOutside) {
  EXPECT_EQ(
      result(kPixel + "add o0, v0.x, v0.y\nend",
             buffer("out", "float", "2, 4", "fill = -1") +
                 "[[launch]]\ndomain = [1, 1, 128, 128]\nargs = { o0 = { buffer = 'out', width = 3 } }"),
      bits_of({-1, -1, -1, -1, -1, 3, 4, -1}));
}

TEST_P(IlPrograms, FetchWithinTheWidthOfAPitchedResource) {
  const auto fetched = [](const std::string& declaration, const std::string& code) {
    return result(kPixel + declaration + code + "\nend",
                  buffer("in", "uint", "2, 4", "iota = 1") + buffer("out", "uint", "1, 4") +
                      "[[launch]]\nargs = { i0 = { buffer = 'in', width = 3 }, o0 = 'out' }");
  };
  EXPECT_THAT(fetched(kInput, "sample_resource(0)_sampler(3)_aoffimmi(0,1,0) o0, v0"),
              ElementsAre(5, 6, 7, 7));
  EXPECT_THAT(fetched(kInput, "ftoi r0, v0\nload_resource(0) o0, r0"), ElementsAre(1, 2, 3, 0));
  EXPECT_THAT(fetched("dcl_resource_id(0)_type(2d)\n", "mov_d4 r0, v0\nsample_resource(0)_sampler(0) o0, r0"),
              ElementsAre(1, 2, 2, 3));
}

TEST_P(IlPrograms, CallReturnAndDiscard) {
  EXPECT_THAT(result(kPixel + R"(dcl_literal l0, 1, 2, 10, 3
    ftoi r0, v0.x
    mov r1, l0.x
    call 7
    call_logicalz r0.x, 7
    mov o0, r1
    ieq r2, r0, l0.w
    discard_logicalnz r2
    endmain
    func 7
      ieq r2, r0, l0.y
      ret_logicalnz r2
      imul r1, r1, l0.z
      ret
    endfunc
    end)",
                     buffer("out", "uint", "4", "fill = 5") + "[[launch]]\nargs = ['out']"),
              ElementsAre(100, 10, 1, 5));
}

const std::string kCompute = "il_cs_2_0\ndcl_num_thread_per_group 4\ndcl_literal l0, 3, 4, 16, 0\n";
const std::string kEightThreads = buffer("out", "uint4", "8") + "[[launch]]\nargs = ['out']";

/// Each thread fetches the id of the opposite one in its group.
std::string exchange(const std::string& declaration, const std::string& store, const std::string& fence,
                     const std::string& load) {
  return kCompute + fmt::format(R"({}
    mov r0, vTidInGrpFlat.x
    iadd r1, l0.x, r0_neg(xyzw)
    imul r2, r0, l0.y
    imul r3, r1, l0.y
    {}
    {}
    {}
    mov g[vAbsTidFlat.x].x, r4.x
    end)",
                                declaration, store, fence, load);
}

TEST_P(IlPrograms, ExchangeThroughEachKindOfLds) {
  using Form = std::array<const char*, 3>;
  for (const auto& [declaration, store, load] :
       {Form{"dcl_lds_id(1) 16", "lds_store_id(1) r2.x, vaTid.x", "lds_load_id(1) r4, r3.x"},
        Form{"dcl_struct_lds_id(0) 8, 4", "lds_store_id(0) r0.x0, vaTid0.x", "lds_load_id(0) r4, r1.x0"},
        Form{"dcl_struct_lds_id(0) 8, 4", "lds_store_vec_id(0) mem.xy__, r0, l0.w, vAbsTid.x",
             "lds_load_vec_id(0) r4.x, r1, l0.y"},
        Form{"dcl_lds_size_per_thread 8", "lds_write_vec_lOffset(4) mem, vAbsTid.x",
             "mov r1.y, l0.y\nlds_read_vec r4, r1"}}) {
    const Words words = result(exchange(declaration, store, "fence_threads_lds", load), kEightThreads);
    for (unsigned thread = 0; thread < 8; ++thread)
      EXPECT_EQ(words.at(4UL * thread), thread ^ 3U) << declaration;
  }
}

TEST_P(IlPrograms, ReadAndWriteUavs) {
  EXPECT_THAT(result(kCompute + R"(dcl_raw_uav_id(0)
    dcl_struct_uav_id(1) 8
    uav_struct_load_id(1) r0.xy, vAbsTid.x0
    iadd r0, r0.x, r0.y
    imul r1, vAbsTid.x, l0.y
    uav_raw_store_id(0) mem.x___, r1, r0
    end)",
                     buffer("in", "uint", "8", "iota = 0") + buffer("out", "uint", "4") +
                         "[[launch]]\nargs = { uav0 = 'out', uav1 = 'in' }"),
              ElementsAre(1, 5, 9, 13));
}

TEST_P(IlPrograms, GiveKnownMd5Digests) {
  const KernelRun run =
      run_plan(read_launch_file(project_file("samples/il/md5.toml")), {.backend = GetParam()});
  EXPECT_EQ(run.text(), "");
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(run.values<std::uint8_t>("digests"), "")),
            "d41d8cd98f00b204e9800998ecf8427e"
            "900150983cd24fb0d6963f7d28e17f72"
            "f96b697d7cb7938d525a2f31aaf161d0");
}

TEST_P(IlPrograms, StepBodiesAsCppDoes) {
  using Body = std::array<float, 4>;
  LaunchPlan plan = read_launch_file(project_file("samples/il/nbody.toml"));
  plan.launches.resize(1);
  const KernelRun run = run_plan(plan, {.backend = GetParam()});
  const std::vector<Body> bodies = run.values<Body>("bodies");
  const std::vector<Body> moved = run.values<Body>("next_bodies");
  const std::vector<Body> velocities = run.values<Body>("next_velocities");
  constexpr double kStep = 0.001;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double pull = 0;
      for (const Body& other : bodies) {
        const double gap =
            std::hypot(other[0] - bodies[i][0], other[1] - bodies[i][1], other[2] - bodies[i][2]);
        if (gap > 0) pull += other[3] * (other[axis] - bodies[i][axis]) / std::pow(gap, 3);
      }
      ASSERT_NEAR(velocities[i][axis], pull * kStep, 1e-5);
      ASSERT_NEAR(moved[i][axis], bodies[i][axis] + pull * kStep * kStep, 1e-6);
    }
  }
}

TEST(IlFindings, StandOnTheLinesOfTheIlFile) {
  EXPECT_THAT(run_il(kCompute + "mov r0, vAbsTid\n\nmov g[r0.x + 1].x, l0\nend", kEightThreads).findings(),
              ElementsAre("out-of-bounds at 6"));
  const std::string lds = "dcl_lds_id(1) 16";
  const std::string load = "lds_load_id(1) r4, r3.x";
  EXPECT_THAT(
      run_il(exchange(lds, "lds_store_id(1) r2.x, vaTid.x", "fence_lds", load), kEightThreads).findings(),
      Contains(HasSubstr("race at ")));
  EXPECT_THAT(
      run_il(kCompute + "if_logicalz vTid.x\nfence_threads\nendif\nmov g[vaTid.x], l0\nend", kEightThreads)
          .findings(),
      ElementsAre("barrier-divergence at 5"));
}

}  // namespace
}  // namespace kernscope::core::test
