#include <fmt/format.h>

#include "model/limits/profile.hpp"
#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

const ProcessOptions kFormat1{.folder = project_file("tests/compatibility/format-1")};

TEST(StoredFiles, ALaunchFileMeetsItsExpectationsAndItsRecording) {
  EXPECT_THAT(report_of({"run", "scale.toml"}, 0, kFormat1)["findings"], IsEmpty());
  const Json comparisons =
      report_of({"diff", "scale.toml", "--against", "scale.ksr"}, 0, kFormat1)["comparisons"];
  EXPECT_THAT(comparisons, Not(IsEmpty()));
}

TEST(StoredFiles, AProfileKeepsItsLimits) {
  report_of({"limits", "scale.toml", "--device", "./card.toml"}, 0, kFormat1);
  Scratch scratch;
  scratch.write("wide.cl", "kernel void k() {}");
  const std::string wide = scratch.write(
      "wide.toml", "source = 'wide.cl'\n[[launch]]\nkernel = 'k'\nglobal = 8192\nlocal = 8192\nargs = []");
  EXPECT_THAT(report_of({"limits", wide, "--device", "./card.toml"}, 1, kFormat1).dump(), HasSubstr("4096"));
}

TEST(StoredFiles, ASavedGpuKeepsTheArchitectureThatOnlyItsDescriptionHad) {
  Scratch scratch;
  const std::string again = scratch.write(
      "again.toml", to_toml(read_profile(project_file("tests/compatibility/format-1/gpu.toml"))));
  EXPECT_THAT(read_text(again), HasSubstr("architecture = \"sm_80\""));
  EXPECT_EQ(read_profile(again).cuda.value_or(DeviceLimits{}).architecture, 80U);
}

/// Wording and times may change, and fields may be added.
void expect_kept(const Json& then, const Json& now, const std::string& path) {
  if (!then.is_structured()) {
    const bool may_change = path.ends_with("seconds") || path.ends_with("message");
    EXPECT_TRUE(may_change ? then.type() == now.type() : then == now)
        << path << " was " << then << ", and is " << now;
    return;
  }
  for (const auto& [key, value] : then.items())
    expect_kept(value, then.is_array() ? now.at(std::stoul(key)) : now.at(key),
                fmt::format("{}/{}", path, key));
}

TEST(StoredFiles, ACaptureGivesTheReportThatItGave) {
  expect_kept(Json::parse(read_text(kFormat1.folder + "/report.json")),
              report_of({"run", "capture/0001-ramp.toml"}, 1, kFormat1), "");
}

}  // namespace
}  // namespace kernscope::core::test
