#include "model/launch_file/launch_file.hpp"
#include "tests/emulator/compiler/simd/same_in_lanes.hpp"
#include "tests/support/json_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

std::string kernel_with(const std::string& body) {
  return "kernel void k(global int* out, global int* in) {\n  int id = get_global_id(0);\n" + body + "\n}\n";
}

LaunchPlan plan_with(const std::string& body, const std::string& range = "128/64") {
  return plan_for(kernel_with(body), range, "out=int[128]:fill=0 in=int[128]:random");
}

TEST(Lanes, LeaveScalarWhatCouldShowTheirOrderAndSayWhy) {
  for (const auto& [body, reason] : std::map<std::string, std::string>{
           {R"(printf("%d ", id); printf("%d ", in[id]);)", "it prints"},
           {"for (int i = 0; i < 3; ++i) in[id] += atomic_inc(out);", "the order of its atomics"},
           {"atomic_add(out, id); atomic_max(out, in[id] * 50);", "the order of its atomics"},
           {"while (atomic_cmpxchg(out, id, id + 1) != id) {}", "may wait for another work-item"},
           {"int own[100000]; own[in[id]] = 1; out[id] = own[in[id]];", "private arrays are too large"},
           {"int n = in[id]; if (n & 1) goto b; a: n -= 3; b: n -= out[id] + 2; if (n > 0) goto a; in[id] = "
            "n;",
            "more than one entry"}}) {
    const KernelRun run = expect_same_in_lanes(plan_with(body), kMemoryChecks);
    EXPECT_THAT(lanes_of_regions(run), Each(1)) << body;
    EXPECT_THAT(run.report.launches[0].regions[0].reason, HasSubstr(reason)) << body;
  }
}

TEST(Lanes, TakeAtomicsThatCommuteOrComeOnce) {
  for (const char* body : {"for (int i = 0; i < in[id]; ++i) { atomic_inc(out); atomic_sub(out + i, 2); }",
                           "if (in[id] & 1) in[id] = atomic_inc(out);"}) {
    EXPECT_THAT(lanes_of_regions(expect_same_in_lanes(plan_with(body))), ElementsAre(8)) << body;
  }
}

TEST(Lanes, AddToOneCounterAsIfInTurn) {
  for (const char* body :
       {"in[id] = atomic_add(out, in[id]);", "if (in[id] % 3) in[id] = atomic_add(out + 1, id - 50);",
        "atomic_add(out + get_group_id(0), id);", "in[id] = atomic_inc(out + 200);"}) {
    EXPECT_THAT(lanes_of_regions(expect_same_in_lanes(plan_with(body))), ElementsAre(8)) << body;
  }
}

TEST(Lanes, LeaveTheGapsBetweenSpacedElementsAlone) {
  for (const char* body :
       {"if (id < 40) out[3 * id] = in[2 * id + 1];", "out[2 * id] = in[127 - id] + in[3 * id];",
        "((global char*)out)[3 * id] = ((global char*)in)[5 * id];",
        "if (id < 32) out[127 - 4 * id] = in[126 - 2 * id];"}) {
    EXPECT_THAT(lanes_of_regions(expect_same_in_lanes(plan_with(body))), ElementsAre(8)) << body;
  }
}

TEST(Lanes, LookAheadInATableWithoutLeavingTheirBuffers) {
  // The last work-items guess at keys beyond the buffer, and at slots far beyond the table.
  const LaunchPlan plan =
      plan_for(R"(kernel void k(global int* out, global int* table, global const int* keys) {
      int slot = keys[keys[get_global_id(0)] % 64] * 4099;
      while (table[slot & 0xfffff] % 3 == 0) ++slot;
      out[get_global_id(0)] = slot;
    })",
               "64/32", "out=int[64] table=int[1048576]:random keys=int[64]:random");
  EXPECT_EQ(expect_same_in_lanes(plan).text(), "");
}

TEST(Lanes, KnowWhoAccessesAfterABranchForOneWorkItem) {
  SKIP_WITHOUT_NVRTC();
  const auto run = [](const std::string& last) {
    return expect_same_in_lanes(plan_for(
        "__global__ void k(int* out, const int* in) {\n"
        "  unsigned own = threadIdx.y * blockDim.x + threadIdx.x;\n  int id = blockIdx.x * 40 + own;\n"
        "  if (own == 9) out[id] += in[0];\n"
        "  for (int i = 0; i < ((own ^ in[1]) & 3); ++i) out[id] += in[own ^ i];\n" +
            last + "}",
        "60,2/20,2", "out=int[128]:fill=0 in=int[128]:random", RunSettings{.file_name = "kernel.cu"}));
  };
  EXPECT_THAT(lanes_of_regions(run("")), ElementsAre(8));
  EXPECT_THAT(run("out[id + 1] = 0;").findings(), Contains(testing::StartsWith("data-race")));
}

TEST(Lanes, KeepACheckThatFailsOnlyInTheLastRowAndIteration) {
  for (const int trips : {8, 9}) {
    const std::string body =
        "local int tile[6][8]; int x = get_local_id(0), y = get_local_id(1), sum = 0;"
        "tile[y][x] = x; barrier(CLK_LOCAL_MEM_FENCE);"
        "for (int k = 0; k < " +
        std::to_string(trips) +
        "; ++k) sum += tile[y][k];"
        "out[8 * y + x] = sum;";
    const KernelRun run = expect_same_in_lanes(plan_with(body, "8,6/8,6"), kMemoryChecks);
    EXPECT_THAT(lanes_of_regions(run), Each(8));
    EXPECT_EQ(run.text().find("reads tile[6][0]") != std::string::npos, trips == 9) << run.text();
  }
}

TEST(Lanes, HoistNoCheckThatFailsInSomeTurn) {
  const auto count_of = [](const std::string& loop, int n) {
    const KernelRun run =
        expect_same_as_scalar(plan_for("kernel void k(global int* out, global const int* in, int n) {\n"
                                       "const int id = get_global_id(0);\nint sum = 0;\n" +
                                           loop + "\nout[id] = sum;\n}",
                                       "32/32", "out=int[32] in=int[128]:random n=" + std::to_string(n)),
                              {8});
    return run.findings().empty() ? 0 : run.finding().count;
  };
  // Each is in bounds up to its `n`, and not for one more.
  for (const auto& [loop, n] :
       std::map<std::string, int>{{"for (int k = 0; k < n; ++k) sum += in[id + k];", 97},
                                  {"for (int k = 0; k < n; ++k) sum += in[id + 96 - k];", 97},
                                  {"for (int k = n; k > 0; --k) sum += in[2 * k + 1];", 63},
                                  {"for (uint k = 0; k < n; ++k) sum += in[k * n + id % n];", 11},
                                  {"for (long k = 0; k < n; ++k) sum += in[id / n + 127 - k];", 128},
                                  {"for (int k = 0; k < n; ++k) sum += in[(char)(k + 100)];", 28}}) {
    EXPECT_EQ(count_of(loop, n), 0U) << loop;
    EXPECT_GT(count_of(loop, n + 1), 0U) << loop;
  }
  // The index wraps, and ends where it began.
  EXPECT_EQ(count_of("for (int k = 0; k < n; ++k) sum += in[k * (n - 1 << 28) + id];", 5), 3U * 32);
}

TEST(Lanes, FitTheRowsOfTheGroup) {
  for (const auto& [range, lanes] :
       std::map<std::string, unsigned>{{"126/63", 8}, {"125/5", 4}, {"126/3", 1}})
    EXPECT_THAT(lanes_of_regions(expect_same_in_lanes(plan_with("out[id] = in[id + 4];", range))),
                ElementsAre(lanes));
}

TEST(Lanes, FindARaceBetweenNeighbours) {
  for (const char* body : {"out[id / 2] = id;", "out[id] = id; in[id] = out[id ^ 1];",
                           "local int t[65]; t[id % 64] = id; out[id] = t[id % 64 + 1];"}) {
    EXPECT_THAT(expect_same_in_lanes(plan_with(body)).findings(), Contains("data-race at 3")) << body;
  }
}

TEST(Lanes, KeepPrivateArraysApartAcrossBarriers) {
  const KernelRun run = expect_same_in_lanes(plan_with(R"(
    int words[5]; char bytes[7]; int* escapes[2] = {words, &id}; float4 wide[2] = {0, 1};
    for (int i = 0; i < 7; ++i) bytes[i] = words[i % 5] = id + i;
    wide[id & 1].y = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = *escapes[in[id] & 1] + bytes[in[id] % 7] + wide[1].y;)"));
  EXPECT_THAT(lanes_of_regions(run), ElementsAre(8, 8));
  EXPECT_THAT(run.findings(), IsEmpty());
}

TEST(Lanes, StopInAnEndlessLoopAndNameOnlyThoseInIt) {
  const LaunchPlan plan = plan_with("if (id % 16 == 3) for (uint i = 0; i != 1; i += 2) out[id]++;", "64/64");
  const auto hang = [&](unsigned lanes) {
    return run_plan(plan, {.backend_options = {.lanes = lanes}, .timeout = 1}).text();
  };
  EXPECT_THAT(hang(8), AllOf(HasSubstr("[hang]"), testing::Eq(hang(1))));
}

TEST(Lanes, ConvertAndDivideEdgeValuesAsScalarCodeDoes) {
  expect_same_in_lanes(plan_for(R"(kernel void k(global long* out) {
    const float edges[8] = {NAN, -INFINITY, -0x1p31f, -0.9f, 0x1.fffffep30f, 0x1p31f, 0x1p32f, 0x1p63f};
    int id = get_global_id(0);
    float x = edges[id % 8] * (id & 8 ? -1 : 1);
    out[id] = (int)x; out[16 + id] = (uint)x; out[32 + id] = (long)x; out[48 + id] = (ulong)(double)x;
    out[64 + id] = (uchar)x; out[80 + id] = (INT_MIN + id / 4) / (id % 4 - 2);
    out[96 + id] = as_int(fmin(id & 1 ? 0.0f : -0.0f, id & 2 ? 0.0f : -0.0f));
  })",
                                "16/16", "out=long[112]"));
}

TEST(Lanes, GiveTheSameBitsOnEveryShapeOfBenchmark) {
  for (const char* name : {"histogram", "jacobi", "matmul", "nbody", "options", "reduce", "saxpy", "spmv"}) {
    const std::string file = project_file(std::string("tests/bench/opencl/") + name + "-small.toml");
    EXPECT_THAT(lanes_of_regions(expect_same_in_lanes(read_launch_file(file))), Each(8)) << name;
  }
}

TEST(Lanes, AreChosenForLargeLaunchesThatGainAndShownOnRequest) {
  const auto regions = [](const std::string& name) {
    return report_of({"run", project_file(name), "--lanes", "auto", "--show-lanes"},
                     0)["launches"][0]["regions"];
  };
  const Json matmul = regions("tests/bench/opencl/matmul.toml");
  ASSERT_EQ(matmul.size(), 3U);
  EXPECT_EQ(matmul[1]["start"], "barrier");
  EXPECT_GE(matmul[1]["lanes"], 4);
  EXPECT_THAT(regions("tests/bench/opencl/spmv.toml")[0]["reason"].get<std::string>(),
              HasSubstr("scattered accesses"));
  Scratch scratch;
  const std::string source =
      scratch.write("k.cl", "kernel void k(int n) { if (n) barrier(CLK_LOCAL_MEM_FENCE); }");
  EXPECT_THAT(kernscope({"run", source, "--global=16", "--arg=n=0", "--lanes=auto", "--show-lanes"}).out,
              HasSubstr("from the barrier: scalar, because it has not done enough work"));
}

TEST(Lanes, RefuseOtherWidths) {
  const std::string file = project_file("samples/saxpy.toml");
  const ProcessResult flag = kernscope({"run", file, "--lanes", "5"});
  EXPECT_EQ(flag.status, 2);
  EXPECT_THAT(flag.err, HasSubstr("--lanes is '5', but must be auto, 1, 4, 8, 16 or 32"));
  EXPECT_THAT(kernscope({"run", file}, {{"KERNSCOPE_LANES=many"}}).err,
              HasSubstr("KERNSCOPE_LANES is 'many'"));
}

}  // namespace
}  // namespace kernscope::core::test
