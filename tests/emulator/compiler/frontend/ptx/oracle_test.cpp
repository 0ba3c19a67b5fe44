#include <gtest/gtest.h>

#include <set>

#include "tests/emulator/compiler/frontend/ptx/oracle/recording.hpp"
#include "tests/support/paths.hpp"

namespace kernscope::core::oracle {
namespace {

const Recording& recorded() {
  static const Recording recording =
      read_recording(test::project_file("tests/emulator/compiler/frontend/ptx/oracle/sm_90.txt"));
  return recording;
}

class Oracle : public testing::TestWithParam<Family> {};

TEST_P(Oracle, TheEmulatorGivesWhatTheGpuGave) {
  const auto emulator = open_emulator();
  for (const Batch& batch : make_batches(GetParam().forms())) {
    Results results;
    run_batch(*emulator, batch, results);
    for (const Form& form : batch) {
      const auto found = recorded().results.find(form.name());
      ASSERT_NE(found, recorded().results.end()) << "nothing is recorded for " << form.name();
      EXPECT_EQ(differences(form, found->second, results.at(form.name())), "");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Ptx, Oracle, testing::ValuesIn(families()),
                         [](const auto& test) { return std::string(test.param.name); });

TEST(OracleRecording, HasEachFormOnceAndNoOthers) {
  std::set<std::string> unused;
  for (const auto& [name, words] : recorded().results) unused.insert(name);
  for (const Family& family : families()) {
    for (const Form& form : family.forms()) EXPECT_EQ(unused.erase(form.name()), 1U) << form.name();
  }
  EXPECT_EQ(unused, std::set<std::string>());
}

TEST(OracleRecording, NoticesOneWrongBit) {
  Forms forms;
  forms.add("not.b32 =b32, $b32");
  const Form& form = forms.list[0];
  Words results = make_operands(form.operands, form.cases());
  for (std::uint64_t& word : results) word ^= UINT32_MAX;
  EXPECT_EQ(differences(form, recorded().results.at(form.name()), results), "");
  results.back() ^= 1;
  EXPECT_EQ(differences(form, recorded().results.at(form.name()), results),
            form.name() + ": the results differ\n");
}

TEST(OracleRecording, ToleratesOnlySmallFiniteErrors) {
  Forms forms;
  forms.add("ex2.approx.f32 =f32, $f32", "", Tolerance{.relative = 0x1p-22});
  const Form& form = forms.list[0];
  const auto agree = [&](std::uint64_t on_gpu, std::uint64_t emulated) {
    return differences(form, Words(form.cases(), on_gpu), Words(form.cases(), emulated)).empty();
  };
  EXPECT_TRUE(agree(0x3f80'0000, 0x3f80'0002));
  EXPECT_FALSE(agree(0x3f80'0000, 0x3f80'0003));
  EXPECT_FALSE(agree(0x7f80'0000, 0x7f7f'ffff));
  EXPECT_FALSE(agree(0x7fff'ffff, 0x7fc0'0000));
  EXPECT_FALSE(agree(0, 0x8000'0000));
}

}  // namespace
}  // namespace kernscope::core::oracle
