#include "tests/exec/cuda/nvcc.hpp"
#include "tests/exec/marked_lines.hpp"
#include "tests/exec/random_commands.hpp"

namespace kernscope::core::test {
namespace {

using CudaOrder = Nvcc;

const std::vector<Pattern> kCudaPatterns = {
    {"streams",
     "kernel 'twice' on stream 2 reads allocation_1[16..47], which kernel 'fill' on stream 1 writes, and "
     "nothing "
     "orders the two"},
    {"interleaved", "writes parts of allocation_1[8..1019]"},
    {"unrecorded", "record an event after the first"},
    {"threads", "on the default stream of thread 2 reads allocation_1[0..1023]"},
    {"variable", "reads factor[0..3], which cudaMemcpyToSymbolAsync on stream 1 writes"},
    {"atomics", "atomically updates allocation_1[0..3], which cudaMemsetAsync"},
    {"pointer", "the host reads allocation_3[124], while kernel 'through' on stream 1 may still write"},
    {"pool", "which cudaMallocAsync on stream 1 allocates"},
    {"heap", "writes (heap block)[8..11], which kernel 'set_blocks' on stream 1 writes"},
    {"heap-free", "kernel 'free_blocks' on stream 2 writes (heap block)[4..7]"},
    {"heap-while-polling"},
    {"allocation", "nothing orders the two"},
    {"upload", "which cudaMemcpy on the default stream writes"},
    {"dependent", "call cudaGridDependencySynchronize before the access"},
    {"query", "the host reads allocation_3[36]"},
    {"long", "the host reads allocation_3[36]"},
    {"halves", "the host writes allocation_4[508..511], while cudaMemcpyAsync on stream 1 may still read"},
    {"saved", "the host reads allocation_3[0..1023]"},
    {"registered", "the host reads allocation_5[32000]"},
    {"callback", "the host reads allocation_3[0]"},
    {"own-handler", "the host reads allocation_3[0]"},
    {"host-sets-flag"},
    {"after-fence", "the host reads allocation_3[0]"},
    {"before-poll", "the host writes allocation_3[124], while kernel 'gated' on stream 1 may still write"},
    {"stream-before-poll", "writes allocation_2[124..127], which kernel 'gated' on stream 1 writes"},
    {"after-flag", "the host reads allocation_3[12]"},
    {"behind-poll", "the host reads allocation_4[36], while cudaMemcpyAsync on stream 1 may still write"},
    {"beside-poll", "which kernel 'fill' on stream 2 writes"},
    {"limited-poll", "the host reads allocation_3[32]"},
    {"signal-sets-flag"},
    {"beside-callback", "the host reads allocation_3[28]"},
    {"after-streams-flag", "the host reads allocation_3[12]"},
    {"slow-callback", "the host writes allocation_4[4]"},
    {"after-unlock", "the host writes allocation_4[4]"},
    {"after-notice", "the host reads allocation_3[8]"},
    {"saved-among-threads", "the host reads allocation_3[0..1023]"},
    {"flag-behind-pointer"},
    {"stream-sets-flag"},
    {"kernel-sets-flag"},
    {"search"},
    {"peek"},
    {"volatile-data", "the host reads allocation_3[0]"},
    {"channel"},
    {"progress"},
    {"ping-pong"},
    {"locks"},
    {"never-set", "[hang]"},
    {"unwritten", "it comes from allocation_1[1020..1023]"},
    {"unwritten-managed", "it comes from allocation_3[1020..1023]"},
    {"device-pointer", "the host writes allocation_1[12], which is in the device's memory"},
    {"freed", "the host reads allocation_5[4], which was freed [invalid-pointer]"},
    {"call-in-callback", "cudaFree returns cudaErrorNotPermitted"}};

TEST_F(CudaOrder, TellsEachPatternFromItsFaultyTwin) {
  const std::string program = build("order", {"-cudart", "shared", "-lineinfo", "-g", "-arch=sm_90"});
  for (const Pattern& pattern : kCudaPatterns) {
    SCOPED_TRACE(pattern.name);
    expect_clean(exec({program, pattern.name}));
    if (!pattern.message.empty())
      expect_fault(exec({program, pattern.name, "bug"}), "tests/exec/cuda/programs/order.cu", pattern);
  }
  for (const char* name : {"host-sets-flag", "flag-behind-pointer", "ping-pong", "callback"})
    expect_clean(exec({program, name}, {"--checks", "memory"}));
  expect_clean(exec({program, "streams", "bug"}, {"--checks", "memory"}));
}

TEST_F(CudaOrder, FindsARaceWithAStreamThatIsMadeLater) {
  for (const char* maker : {"-DWITH_FLAGS", "-DWITH_PRIORITY"}) {
    SCOPED_TRACE(maker);
    const std::string program = build("late_stream", {"-cudart", "shared", maker});
    expect_clean(exec({program}));
    EXPECT_THAT(
        exec({program, "bug"}).err,
        HasSubstr("reads allocation_1[2097148..2097151], which kernel 'twice' on the default stream writes"));
  }
}

TEST_F(CudaOrder, FollowsTheFinerRules) {
  const std::string program = build("fine_order", {"-cudart", "shared", "--default-stream", "per-thread"});
  EXPECT_THAT(exec({program, "null-stream"}).err, HasSubstr("on the default stream of thread 1 writes"));
  const ProcessResult upload = exec({program, "small-upload"});
  EXPECT_EQ(upload.status, 0);
  EXPECT_THAT(upload.err, AllOf(HasSubstr("[data-race]"), HasSubstr("0 errors, 1 warning")));
  for (const char* name : {"idle-allocation", "freed-allocation"}) {
    EXPECT_THAT(exec({program, name}).err,
                AllOf(HasSubstr("ordered only by an allocation"), HasSubstr("no findings")));
  }
  EXPECT_THAT(exec({program, "used-allocation"}).err,
              AllOf(HasSubstr("writes allocation_1[0..3], which"), HasSubstr("1 error, 0 warnings")));
  EXPECT_EQ(exec({program, "idle-allocation"}, {"--strict"}).status, 1);
  for (const char* name : {"late-write", "late-read"})
    EXPECT_THAT(exec({program, name}).err, HasSubstr("since the time for that was used up")) << name;
}

TEST_F(CudaOrder, TakesNoMoreMemoryForMoreLaunches) {
  const std::string program = build("fine_order", {"-cudart", "shared"});
  const ProcessResult result = exec({program, "many"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_LT(std::stoll(result.out), 200'000) << "bytes more after 40,000 further launches";
}

TEST_F(CudaOrder, AgreesWithAPlainModelOnRandomCommands) {
  const std::string program = build("script", {"-cudart", "shared", "-I", project_file("")});
  check_random_commands(Api::Cuda, {program});
}

}  // namespace
}  // namespace kernscope::core::test
