#include <fmt/format.h>

#include "model/limits/profile.hpp"
#include "model/support/text.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

const std::string kSource = R"(
  constant float table[300] = {1};
  kernel void other() { local float big[9000]; big[get_local_id(0)] = 0; }
  kernel void k(global float* out, constant float* weights, local float* scratch) {
    local float own[100];
    own[0] = scratch[0] = weights[0];
    out[0] = table[get_local_id(0)];
  })";

class LimitsCommand : public testing::Test {
 protected:
  std::string write(const std::string& sizes, int local_bytes = 4, int weights = 4,
                    const std::string& out = "4") {
    return write_launch(
        scratch, "k", kSource,
        fmt::format("buffers.out = {{ type = 'float', shape = {} }}\nbuffers.w = {{ type = 'float', shape = "
                    "{}, fill = 1 }}\n"
                    "launch = [{{ kernel = 'k', {}, args = ['out', 'w', {{ local = {} }}] }}]",
                    out, weights, sizes, local_bytes));
  }

  /// "SUBJECT NEED" for each broken limit of the first launch.
  static std::vector<std::string> broken_in(const Json& report) {
    std::vector<std::string> broken;
    for (const Json& check : report["limits"][0]["checks"]) {
      if (check["fits"] == false)
        broken.push_back(check["subject"].get<std::string>() + " " + check["need"].get<std::string>());
    }
    return broken;
  }

  Scratch scratch;
  ProcessOptions own_profiles{.environment = {"XDG_CONFIG_HOME=" + scratch.path("config")}};
};

TEST_F(LimitsCommand, PrintsNeedAgainstLimitAndTheNearestSize) {
  const ProcessResult result =
      kernscope({"limits", write("global = [64, 96], local = [64, 32]"), "--device", "h100"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(
      result.out,
      AllOf(testing::ContainsRegex("work-items in a group +2048 +1024 +FAILS; nearest that fits: 64x16"),
            testing::ContainsRegex("local memory +404 +49152 +ok"),
            HasSubstr("k.toml:4:11: error: on h100, local size 64x32 is 2048 work-items")));
}

TEST_F(LimitsCommand, ChecksEachKindOfMemory) {
  const auto broken = [&](const std::string& file, const char* device) {
    return broken_in(report_of({"limits", file, "--device", device}, 1));
  };
  EXPECT_THAT(broken(write("global = 8", 48753), "h100"), ElementsAre("local memory 49153"));
  EXPECT_THAT(broken(write("global = 8", 4, 16385), "h100"), ElementsAre("constant memory 65540"));
  EXPECT_THAT(broken(write("global = 8"), "opencl-embedded"), ElementsAre("constant memory 1200"));
  EXPECT_THAT(broken(write("global = 8", 4, 4, "6000000000"), "h100"),
              ElementsAre("largest buffer 24000000000"));
}

TEST_F(LimitsCommand, ChecksWhatPtxDeclares) {
  scratch.write("k.ptx", R"(.version 8.1 .target sm_70 .address_size 64
    .const .b8 table[65537];
    .entry k(.param .u8 a, .param .align 8 .b8 big[4096]) .maxntid 64 { ret; })");
  const std::string file = scratch.write(
      "k.toml",
      fmt::format("source = 'k.ptx'\nlaunch = [{{ kernel = 'k', grid = [1, 65536], block = [128, 1], "
                  "shared = 70000, args = [0, {{ bytes = '{:0>8192}' }}] }}]",
                  0));
  EXPECT_THAT(broken_in(report_of({"limits", file, "--device", "sm_61"}, 1)),
              ElementsAre(".maxntid 128", "blocks by axis 1x65536", "shared memory 70000",
                          "constant memory 65537", "parameter bytes 4104"));
  EXPECT_THAT(kernscope({"limits", file, "--device", "opencl-full"}).err,
              HasSubstr("has no limits for CUDA"));
}

TEST_F(LimitsCommand, AllTakesTheProfilesOfTheLaunchsApi) {
  std::vector<std::string> devices;
  const Json report =
      report_of({"limits", project_file("samples/cuda/square.toml"), "--device", "all"}, 0, own_profiles);
  for (const Json& limits : report["limits"]) devices.push_back(limits["device"]);
  EXPECT_THAT(devices, AllOf(Contains("h100"), Contains("sm_75"), Not(Contains("opencl-full"))));
  EXPECT_THAT(kernscope({"limits", "any.toml", "--device", "h10"}).err, HasSubstr("'h100'"));
}

TEST_F(LimitsCommand, TheEmulatorTakesADevicesLimits) {
  const std::string file = write("global = 2048, local = 2048");
  const Json refused = report_of({"run", file, "--device", "h100"}, 1);
  ASSERT_EQ(refused["findings"].size(), 1U);
  EXPECT_EQ(refused["findings"][0]["kind"], "limit");
  EXPECT_EQ(report_of({"run", write("global = 8", 4, 4, "6000000000"), "--device", "h100"},
                      1)["findings"][0]["line"],
            2);
  const std::string tiny = scratch.write("tiny.toml", "[opencl]\nmax_group_size = 5");
  const Json chosen =
      report_of({"run", write("global = 12"), "--device", tiny, "--checks", "memory"}, 0)["launches"][0];
  EXPECT_EQ(chosen["local"], Json::array({4, 1, 1}));
  EXPECT_EQ(chosen["local_chosen"], true);
}

TEST_F(LimitsCommand, ADeviceReportsTheSizeChosenForIt) {
  SKIP_WITHOUT_OPENCL();
  EXPECT_THAT(kernscope({"run", write("global = 12"), "--on", "opencl"}).out, HasSubstr("local 12 (chosen)"));
}

TEST_F(LimitsCommand, ASavedProfileJudgesAsItsDeviceDoes) {
  SKIP_WITHOUT_OPENCL();
  const ProcessResult saved = kernscope({"devices", "--save", "opencl"}, own_profiles);
  ASSERT_EQ(saved.status, 0) << saved.err;
  const std::string name(trimmed(saved.out.substr(saved.out.rfind(' '))));
  const Json both =
      report_of({"limits", write("global = 8192, local = 8192"), "--device", name, "--device", "opencl"}, 1,
                own_profiles)["limits"];
  for (const std::size_t row : {2, 3})
    EXPECT_EQ(both[0]["checks"][row]["limit"], both[1]["checks"][row]["limit"]);
  EXPECT_EQ(both[0]["checks"].back(), both[1]["checks"].back());
  EXPECT_THAT(kernscope({"devices"}, own_profiles).out, HasSubstr(name));
  EXPECT_THAT(kernscope({"devices", "--save", "opencl"}, own_profiles).err, HasSubstr("--force"));
}

TEST(Profiles, EachBuiltInOneNamesItsSourceAndSurvivesSaving) {
  Scratch scratch;
  for (DeviceProfile profile : built_in_profiles()) {
    EXPECT_THAT(profile.source, Not(IsEmpty()));
    profile.description = "a \"quoted\" \\ é\n";
    const DeviceProfile read = read_profile(scratch.write("p.toml", to_toml(profile)));
    EXPECT_EQ(read.opencl, profile.opencl);
    EXPECT_EQ(read.cuda, profile.cuda);
    EXPECT_EQ(read.description, profile.description);
  }
}

TEST(Profiles, MistakesHaveAPlace) {
  Scratch scratch;
  for (const auto& [text, message] :
       {std::pair("[cuda]\nmax_group = 1", "2:"), std::pair("[cuda]\nmax_groups = [1, 2]", "three numbers"),
        std::pair("[opencl]\nmax_group_size = 0", "at least 1"), std::pair("format = 2", "format"),
        std::pair("description = 'x'", "has no limits")}) {
    EXPECT_THAT(input_error_of([&] { read_profile(scratch.write("p.toml", text)); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace kernscope::core::test
