#include <sys/stat.h>

#include "model/support/files.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

class CodeCache : public testing::Test {
 protected:
  /// Runs a kernel that prints what its header says, and tells whether it had to be compiled.
  std::pair<std::string, bool> run(const std::string& value) {
    scratch.write("value.h", "#define VALUE " + value);
    const std::string source =
        scratch.write("k.cl", "#include \"value.h\"\nkernel void k() { printf(\"%d\\n\", VALUE); }");
    const ProcessResult result =
        kernscope({"run", source, "--global", "1"},
                  {{"KERNSCOPE_CACHE_DIR=" + scratch.path("cache"), "KERNSCOPE_PASSES=dump=optimise"}});
    return {result.out.substr(0, result.out.find('\n')), !result.err.empty()};
  }

  Scratch scratch;
};

TEST_F(CodeCache, IsUsedUntilAnythingChanges) {
  EXPECT_THAT(run("1"), testing::Pair("1", true));
  EXPECT_THAT(run("1"), testing::Pair("1", false));
  EXPECT_THAT(run("2"), testing::Pair("2", true));
}

TEST_F(CodeCache, ADamagedEntryIsCompiledAgain) {
  run("1");
  for (const auto& entry : std::filesystem::directory_iterator(scratch.path("cache"))) {
    const std::string bytes = read_bytes(entry);
    write_atomically(entry, {bytes.substr(0, bytes.size() / 2)});
  }
  EXPECT_THAT(run("1"), testing::Pair("1", true));
  EXPECT_THAT(run("1"), testing::Pair("1", false));
}

TEST_F(CodeCache, AFolderThatOthersCanWriteIsNotTrusted) {
  run("1");
  ::chmod(scratch.path("cache").c_str(), 0777);
  EXPECT_THAT(run("1"), testing::Pair("1", true));
}

}  // namespace
}  // namespace kernscope::core::test
