// The CUDA back end, with exec's driver in place of a GPU's.

#include <regex>
#include <set>

#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

ProcessResult under_exec(std::vector<std::string> words, const std::vector<std::string>& options = {}) {
  words.insert(words.begin(), {"--", kProgram});
  words.insert(words.begin(), options.begin(), options.end());
  words.insert(words.begin(), "exec");
  return kernscope(words);
}

TEST(CudaUnderExec, MeetsTheExpectationsOfEveryCleanCase) {
  std::vector<std::string> words{"run", "--on", "cuda"};
  for (const auto& entry : std::filesystem::directory_iterator(project_file("tests/cases/cuda"))) {
    const std::filesystem::path& file = entry.path();
    const bool can_run = has_nvrtc() || !exists(std::filesystem::path(file).replace_extension(".cu"));
    if (file.extension() == ".toml" && file.filename().string().starts_with("clean") && can_run)
      words.push_back(file);
  }
  ASSERT_GT(words.size(), 3U);
  const ProcessResult result = under_exec(words);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.err, HasSubstr("kernels: no findings"));
}

TEST(CudaUnderExec, SeesTheChosenDevice) {
  EXPECT_THAT(under_exec({"devices"}).out, HasSubstr("Kernscope emulator (sm_90)"));
  EXPECT_THAT(under_exec({"devices"}, {"--device", "sm_75"}).out, HasSubstr("Kernscope emulator (sm_75)"));
  EXPECT_THAT(kernscope({"devices"}).out, Not(HasSubstr("Kernscope emulator (sm_")));
}

std::set<std::string> names_in(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST(CudaUnderExec, HasTheCallsThatTheManualLists) {
  std::string sources;
  for (const char* folder : {"exec/cuda", "exec/cudart"}) {
    for (const auto& entry : std::filesystem::directory_iterator(project_file(folder))) {
      if (entry.path().extension() == ".cpp") sources += read_text(entry.path());
    }
  }
  // The export table is there only to explain its refusal.
  const std::string manual = read_text(project_file("docs/cuda-programs.md"));
  EXPECT_EQ(
      names_in(manual.substr(manual.find("## Supported calls")) + "`cuGetExportTable`", R"(`(cu\w+)`)"),
      names_in(sources, R"((?:DRIVER\(|RUNTIME\(|before_start,|\nint|\nconst char\*)\s*(cu[a-zA-Z0-9]+))"));
}

}  // namespace
}  // namespace kernscope::core::test
