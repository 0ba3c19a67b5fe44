#include <gtest/gtest.h>

#include <fstream>

#include "library/session/run/backends.hpp"
#include "tests/emulator/runtime/matrix/run_family.hpp"
#include "tests/support/paths.hpp"

namespace kernscope::core::test::matrix {
namespace {

Digests read_recording() {
  std::ifstream file(project_file("tests/emulator/runtime/matrix/recorded.txt"));
  std::string form;
  std::getline(file, form);  // It names the card.
  Digests digests;
  for (std::uint64_t digest = 0; file >> std::hex >> digest >> form;) digests[form] = digest;
  return digests;
}

class MatrixHardware : public testing::TestWithParam<std::size_t> {};

TEST_P(MatrixHardware, GivesTheBitsThatTheGpuGave) {
  const Family& family = all_families()[GetParam()];
  Digests recorded = read_recording();
  const auto emulator = open_backend("emulator", {.checks = {.races = false, .uninit = false}});
  const Digests emulated = run_family(family, *emulator);
  ASSERT_EQ(emulated.size(), family.forms.size());
  for (const auto& [form, digest] : emulated) EXPECT_EQ(digest, recorded[form]) << form;
}

INSTANTIATE_TEST_SUITE_P(, MatrixHardware, testing::Range<std::size_t>(0, all_families().size()),
                         [](const auto& test) { return all_families()[test.param].name; });

TEST(MatrixRecording, HasNoFormThatIsNotTested) {
  std::size_t forms = 0;
  for (const Family& family : all_families()) forms += family.forms.size();
  EXPECT_EQ(read_recording().size(), forms);
}

}  // namespace
}  // namespace kernscope::core::test::matrix
