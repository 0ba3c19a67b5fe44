#include <fmt/format.h>

#include "model/support/files.hpp"
#include "model/support/text.hpp"
#include "tests/exec/cuda/nvcc.hpp"
#include "tests/exec/marked_lines.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

using testing::EndsWith;

class CudaProgram : public Nvcc {
 protected:
  /// "faults.cu:LINE:", of the line that ends in this comment.
  static std::string line(const std::string& mark) {
    return marked_lines("tests/exec/cuda/programs/faults.cu", mark).at(0);
  }
};

TEST_F(CudaProgram, GetsTheAnswersThatARealGpuGives) {
  const ProcessResult result = exec({build("api", {"-cudart", "shared", "-lcuda"})});
  EXPECT_EQ(result.out, read_text(project_file("tests/exec/cuda/programs/api.txt"))) << result.err;
}

TEST_F(CudaProgram, RunsCleanWithStreamsManagedMemoryAndCooperativeGroups) {
  for (const std::vector<std::string>& options :
       {std::vector<std::string>{"-cudart", "shared"},
        {"-cudart", "shared", "-G", "-arch=sm_90", "--default-stream", "per-thread",
         "--compress-mode=speed"}}) {
    const ProcessResult result = exec({build("features", options)});
    EXPECT_EQ(result.out, "streams\nmanaged\ncooperative\npitched\nthreads\n");
    EXPECT_THAT(result.err, EndsWith(": no findings\n"));
  }
}

/// Source lines tell a library's code from its user's, but nvcc leaves them out unless it is asked.
class LibraryProgram : public Nvcc, public testing::WithParamInterface<bool> {
 protected:
  std::string built(const std::string& name) {
    return GetParam() ? build(name) : build(name, {"-cudart", "shared"});
  }
};

INSTANTIATE_TEST_SUITE_P(WithLines, LibraryProgram, testing::Bool());

TEST_P(LibraryProgram, RunsCleanWithThrustAndCub) {
  const ProcessResult result = exec({built("libraries")});
  EXPECT_EQ(result.out, "reduce\nscan\ndevice-wide scan\nsort\nunique\nunique\n");
  EXPECT_THAT(result.err, EndsWith(": no findings\n"));
}

TEST_P(LibraryProgram, IsBlamedOnlyForItsOwnRaces) {
  const std::string program = built("library_races");
  EXPECT_THAT(exec({program, "none"}).err, EndsWith(": no findings\n"));
  for (const char* mistake : {"shuffle", "functor"})
    EXPECT_THAT(exec({program, mistake}).err, HasSubstr("[data-race]")) << mistake;
}

TEST_P(LibraryProgram, IsNotBlamedForALibrarysSpareItems) {
  const std::string program = built("spare_items");
  const ProcessResult result = exec({program, "none"});
  EXPECT_EQ(result.out, "3 from 500\n");
  EXPECT_THAT(result.err, EndsWith(": no findings\n"));
  EXPECT_THAT(exec({program, "none"}, {"--strict"}).err, HasSubstr("[uninitialized]"));
  for (const auto& [mistake, origin] :
       {std::pair("short copy", "allocation_1[39996..39999]"),
        std::pair("wrong array", "allocation_4[8..11]"), std::pair("functor", "(private variable)")})
    EXPECT_THAT(exec({program, mistake}).err, HasSubstr(std::string("it comes from ") + origin));
}

TEST_F(CudaProgram, IsToldOfEachMistakeWithItsLines) {
  struct Expected {
    std::string fault;
    int status;
    std::vector<std::string> words;
  };
  const std::string program = build("faults");
  for (const auto& [fault, status, words] : std::vector<Expected>{
           {"none", 0, {"1 launch of 1 kernel: no findings"}},
           {"copy",
            1,
            {line("copy"), "cudaMemcpy returns cudaErrorInvalidValue", "32 bytes at offset 4",
             line("allocate")}},
           {"set", 1, {line("set"), "8 bytes at offset -4 of 'allocation_1', which has 32"}},
           {"host", 1, {line("host"), "the destination is a host pointer"}},
           {"twice", 1, {"'allocation_1' is freed twice", line("release"), "was freed here"}},
           {"late", 1, {line("late"), "which was freed", line("release")}},
           {"unwritten",
            0,
            {line("unwritten"), "warning: copies 8 never-written bytes", "offset 24 [uninitialized]"}},
           {"size", 1, {line("size"), "kernel 'number' cannot be launched", "[limit]"}},
           {"leak", 0, {line("allocate"), "never frees 2 allocations made here, of 64 bytes in all [leak]"}},
           {"last-unwritten", 0, {"copies 4 never-written bytes"}},
           {"padding", 0, {"no findings"}},
           {"half-found", 0, {"never-written bytes"}},
           {"byte-short", 1, {line("double"), "[uninitialized]", "build it with -G"}},
           {"overlap", 1, {line("overlap"), "of this copy overlap in 'allocation_1' [api-misuse]"}},
           {"interleaved", 0, {"no findings"}},
           {"graph", 2, {line("graph"), "error: cudaGraphCreate returns cudaErrorNotSupported"}},
           {"kernel-bounds", 1, {line("number"), "[out-of-bounds]", line("allocate")}},
           {"kernel-race", 1, {line("move"), "[data-race]"}},
           {"kernel-host", 1, {line("number"), "[invalid-pointer]", "is given a host pointer"}},
           {"kernel-late", 1, {line("number"), "memory that was freed", line("release")}},
           {"kernel-managed", 1, {line("move"), "allocation_2[32..35]", "[out-of-bounds]"}},
           {"assert", 1, {"[trap]", "cudaErrorAssert"}}}) {
    const ProcessResult result = exec({program, fault});
    EXPECT_EQ(result.status, status) << fault << ": " << result.err;
    for (const std::string& word : words) EXPECT_THAT(result.out + result.err, HasSubstr(word)) << fault;
  }
}

TEST_F(CudaProgram, HasALaunchCapturedWithItsStructsConstantsAndSharedMemory) {
  const std::string program = build("faults");
  EXPECT_EQ(exec({program, "kernel-managed"}, {"--capture", "saved", "--capture-findings"}).status, 1);
  const Json findings = report_of({"run", scratch.path("saved/0001-move.toml")}, 1)["findings"];
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0]["kind"], "out-of-bounds");
  EXPECT_EQ(fmt::format("faults.cu:{}:", findings[0]["line"].get<int>()), line("move"));
  EXPECT_THAT(exec({program, "kernel-race"}, {"--kernel", "move"}).err,
              AllOf(HasSubstr("1 error"), HasSubstr("0 warnings")));
  // The inner run's device is the outer one's emulator.
  EXPECT_THAT(exec({kProgram, "exec", "--against", "cuda", "--", program, "none"}).err,
              HasSubstr("1 launch agrees with cuda"));
}

TEST_F(CudaProgram, CannotLaunchAFunctionOfAnotherContext) {
  const ProcessResult result = exec({build("contexts", {"-cudart", "shared", "-g", "-lcuda"})});
  EXPECT_EQ(result.out, "0 400\n");
  EXPECT_THAT(result.err, AllOf(HasSubstr("belongs to another context"), HasSubstr("contexts.cu:13:")));
}

TEST_F(CudaProgram, SeesTheArchitectureThatAProfilesKeyGives) {
  const std::string program = build("faults");
  const auto capability = [&](const std::string& profile) {
    return exec({program, "capability"}, {"--device", scratch.write("sm_60.toml", profile)}).out;
  };
  EXPECT_EQ(capability("description = 'Replaces the sm_52 board'\n[cuda]\n"), "9.0");
  EXPECT_EQ(capability("description = 'Replaces the sm_52 board'\n[cuda]\narchitecture = 'sm_86'\n"), "8.6");
  EXPECT_EQ(exec({program, "capability"}, {"--device", "sm_80"}).out, "8.0");
}

TEST_F(CudaProgram, IsToldWhichFlagsItNeeds) {
  const ProcessResult linked = exec({build("faults", {}), "none"});
  EXPECT_EQ(linked.status, 2);
  EXPECT_THAT(linked.err, HasSubstr("faults has NVIDIA's runtime linked into it"));
  EXPECT_THAT(linked.err, HasSubstr("nvcc -cudart shared"));
  const ProcessResult machine_code =
      exec({build("faults", {"-cudart", "shared", "-gencode", "arch=compute_90,code=sm_90"}), "none"});
  EXPECT_EQ(machine_code.status, 2);
  EXPECT_THAT(machine_code.err, AllOf(HasSubstr("machine code only"), HasSubstr("code=compute_75")));
}

}  // namespace
}  // namespace kernscope::core::test
