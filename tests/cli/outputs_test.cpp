// No output replaces an input.

#include "model/data/npy.hpp"
#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

using Words = std::vector<std::string>;

class Outputs : public testing::Test {
 protected:
  Outputs() {
    write_npy(scratch.path("data.npy"), {{{Scalar::I32}, {4}}, Bytes(16)});
    scratch.write("step.def", "#define STEP 1\n");
    scratch.write("rules.txt", "format = 1\n");
    for (const char* name : {"a", "b"}) {
      write_launch(scratch, name, "#include \"step.def\"\nkernel void k(global int* data) { *data += STEP; }",
                   "buffers.data.file = 'data.npy'\n[[launch]]\nkernel = 'k'\nglobal = 1\nargs = ['data']\n");
    }
  }

  [[nodiscard]] std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
      if (entry.is_regular_file()) all[entry.path()] = read_bytes(entry.path());
    }
    return all;
  }

  void expect_refused(const Words& words) {
    SCOPED_TRACE(testing::PrintToString(words));
    const auto before = files();
    const ProcessResult result = kernscope(words, {.folder = scratch.path()});
    EXPECT_EQ(result.status, 2) << result.out << result.err;
    EXPECT_THAT(result.err, testing::AnyOf(HasSubstr("replaces"), HasSubstr("is not a recording")));
    for (const auto& [path, contents] : before) EXPECT_EQ(read_bytes(path), contents) << path;
  }

  Scratch scratch;
};

TEST_F(Outputs, NeverReplaceWhatAGlobPutInTheirPlace) {
  for (const char* victim : {"a.toml", "a.cl", "data.npy"}) {
    for (const char* option : {"--junit", "--sarif", "--report", "--trace"})
      expect_refused({"run", option, victim, "b.toml"});
    for (const char* option : {"--csv", "--png"}) expect_refused({"view", option, victim, "b.toml"});
    expect_refused({"record", "--on", "emulator", "-o", victim, "b.toml"});
    expect_refused({"limits", "--device", "h100", "--junit", victim, "b.toml"});
    expect_refused({"exec", "--report", victim, "--", "true"});
  }
}

TEST_F(Outputs, NeverReplaceAnInputUnderAnyName) {
  std::filesystem::create_symlink("step.def", scratch.path("link"));
  for (const Words& inputs : {Words{"a.toml"}, {"a.toml", "b.toml"}, {"."}}) {
    for (Words words : {Words{"run", "--report", "step.def"},
                        {"run", "--junit", "./link"},
                        {"diff", "--against", "emulator", "--sarif", "step.def"},
                        {"run", "--suppressions", "rules.txt", "--trace", "rules.txt"}}) {
      words.insert(words.end(), inputs.begin(), inputs.end());
      expect_refused(words);
    }
  }
  expect_refused({"run", "a.toml", "--out", "."});
  expect_refused({"debug", "a.toml", "--batch", "--ex", "run", "--out", "."});
  expect_refused({"init", "a.cl", "--force", "-o", "data.npy"});
  expect_refused({"exec", "--report", "rules.txt", "--", "cat", "rules.txt"});
}

TEST_F(Outputs, OfOneFileNeverReplaceTheInputOfALaterOne) {
  std::filesystem::create_directories(scratch.path("results/a"));
  std::filesystem::copy(scratch.path("data.npy"), scratch.path("results/a"));
  scratch.write("b.toml",
                "source = 'b.cl'\nbuffers.data.file = 'results/a/data.npy'\n[[launch]]\nkernel = 'k'\nglobal "
                "= 1\nargs = ['data']\n");
  expect_refused({"run", "a.toml", "b.toml", "--out", "results"});
}

TEST_F(Outputs, ReplaceThoseOfAnEarlierRun) {
  for (int run = 0; run < 2; ++run) {
    for (const Words& words :
         {Words{"run", "a.toml", "b.toml", "--junit", "r.xml", "--report", "report", "--out", "results"},
          {"view", "a.toml", "--png", "a.png", "--csv", "a.csv"},
          {"record", "a.toml", "--on", "emulator", "-o", "recording"}})
      EXPECT_EQ(kernscope(words, {.folder = scratch.path()}).status, 0) << words.front();
  }
}

}  // namespace
}  // namespace kernscope::core::test
