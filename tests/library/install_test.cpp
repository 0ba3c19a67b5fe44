#include <fstream>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

namespace fs = std::filesystem;

std::string output_of(const std::vector<std::string>& command, ProcessOptions options = {}) {
  options.merges_streams = true;
  const ProcessResult result = run_process(command, options);
  EXPECT_EQ(result.status, 0) << command.front() << '\n' << result.out;
  return result.out;
}

/// Installed in one place and then moved to another.
class Installed : public testing::Test {
 protected:
  Installed() {
    output_of({KERNSCOPE_CMAKE, "--install", build_file(""), "--prefix", scratch.path("first")});
    fs::rename(scratch.path("first"), prefix);
  }

  Scratch scratch;
  std::string prefix = scratch.path("moved here");
};

TEST_F(Installed, BuildsAndRunsTheHostProgramOutsideTheTree) {
  const std::string samples = prefix + "/share/kernscope/samples";
  const std::string build = scratch.path("build");
  output_of({KERNSCOPE_CMAKE, "-G", "Ninja", "-S", samples + "/host", "-B", build,
             "-DCMAKE_PREFIX_PATH=" + prefix,
             "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror",
             "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON"});
  output_of({KERNSCOPE_CMAKE, "--build", build});
  EXPECT_THAT(output_of({"ldd", build + "/saxpy"}), HasSubstr(prefix + "/lib/libkernscope.so.1"));
  EXPECT_THAT(output_of({KERNSCOPE_CTEST, "--test-dir", build}), HasSubstr("0 tests failed out of 3"));
  EXPECT_THAT(output_of({KERNSCOPE_CTEST, "--test-dir", build}, {{"OCL_ICD_VENDORS=" + samples + "/host"}}),
              HasSubstr("matches_opencl (Skipped)"));

  EXPECT_EQ(output_of({build + "/saxpy"}, {.folder = samples}), "sum(y) = 6000 on emulator\n");
  SKIP_WITHOUT("opencl");
  EXPECT_EQ(output_of({build + "/saxpy"}, {{"KERNSCOPE_BACKEND=opencl"}, samples}),
            "sum(y) = 6000 on opencl:0\n");
}

TEST_F(Installed, ExecFindsItsPlatform) {
  EXPECT_THAT(
      output_of({prefix + "/bin/kernscope", "exec", "--", build_file("bin/kernscope-test-host"), "linking"}),
      HasSubstr("1 launch of 1 kernel: no findings"));
}

TEST_F(Installed, NothingRefersToTheCheckout) {
#ifdef KERNSCOPE_SANITIZE
  GTEST_SKIP() << "the sanitizers keep the sources' paths for their reports";
#endif
  const ProcessResult found =
      run_process({"grep", "-rlF", "-e", project_file(""), "-e", build_file(""), prefix});
  EXPECT_EQ(found.status, 1) << found.out << found.err;
  // Nor do the headers need anything but the standard library and, for the matchers, GoogleMock.
  EXPECT_EQ(
      run_process({"grep", "-rP", R"(#include (?!<[a-z_]+>|"kernscope/|<gmock/))", prefix + "/include"}).out,
      "");
}

TEST_F(Installed, HasItsNoticesManualAndCompletion) {
  const std::string notices = prefix + "/share/doc/kernscope/notices/";
  if (fs::exists("/usr/share/doc/llvm-22-dev/copyright")) {
    for (const char* name : {"llvm-22-dev.txt", "libclc-22.txt"})
      EXPECT_THAT(output_of({"cat", notices + name}), HasSubstr("LLVM Exceptions"));
  }
  EXPECT_THAT(output_of({"cat", prefix + "/share/doc/kernscope/copyright"}), HasSubstr("Apache License"));
  EXPECT_THAT(output_of({"cat", prefix + "/share/man/man1/kernscope.1"}),
              AllOf(HasSubstr(".SS diff"), HasSubstr(R"(\-\-against DEVICE)")));

  const auto completions = [&](const std::string& words) {
    return output_of(
        {"bash", "-c",
         R"(source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _kernscope; echo "${COMPREPLY[*]}")",
         prefix + "/share/bash-completion/completions/kernscope", words});
  };
  EXPECT_EQ(completions("kernscope di"), "diff\n");
  EXPECT_EQ(completions("kernscope diff x.toml --ag"), "--against\n");
  EXPECT_EQ(completions("kernscope run --on op"), "opencl\n");
  EXPECT_EQ(completions("kernscope run sa"), "\n");
}

}  // namespace
}  // namespace kernscope::test
