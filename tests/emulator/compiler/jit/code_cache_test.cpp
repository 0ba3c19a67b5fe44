#include <sys/stat.h>

#include <thread>

#include "emulator/compiler/cache/sought_files.hpp"
#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

class CodeCache : public testing::Test {
 protected:
  /// What a kernel prints, and whether any pass had to run.
  std::pair<std::string, bool> run_source(const std::string& source, const std::string& options = "") {
    const ProcessResult result =
        kernscope({"run", source, "--global", "1", "--lanes", "auto", "--options", options},
                  {{"KERNSCOPE_CACHE_DIR=" + scratch.path("cache"), "KERNSCOPE_PASSES=time"}});
    return {result.out.substr(0, result.out.find('\n')),
            result.err.find("guard_accesses") != std::string::npos};
  }

  /// The kernel prints what its header says.
  std::pair<std::string, bool> run(const std::string& value) {
    scratch.write("value.h", "#define VALUE " + value);
    return run_source(
        scratch.write("k.cl", "#include \"value.h\"\nkernel void k() { printf(\"%d\\n\", VALUE); }"));
  }

  Scratch scratch;
};

TEST_F(CodeCache, IsUsedUntilAnythingChanges) {
  EXPECT_THAT(run("1"), testing::Pair("1", true));
  EXPECT_THAT(run("1"), testing::Pair("1", false));
  EXPECT_THAT(run("2"), testing::Pair("2", true));
}

class CachedSource : public CodeCache, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cu") SKIP_WITHOUT_NVRTC();
  }

  std::string printing_value(const std::string& preamble) {
    return scratch.write("k." + GetParam(), preamble + (GetParam() == "cu" ? "\n__global__" : "\nkernel") +
                                                R"( void k() { printf("%d\n", VALUE); })");
  }
};

TEST_P(CachedSource, FollowsHeadersOfHeadersAndOptions) {
  const std::string source = printing_value("#include \"outer.h\"");
  scratch.write("outer.h", "#include \"inner.h\"");
  const fs::path inner = scratch.write("inner.h", "#define VALUE 1 + MORE");
  EXPECT_THAT(run_source(source, "-DMORE=0"), testing::Pair("1", true));
  EXPECT_THAT(run_source(source, "-DMORE=0"), testing::Pair("1", false));
  EXPECT_THAT(run_source(source, "-DMORE=5"), testing::Pair("6", true));
  // Neither its size nor its time shows the change.
  const auto time = fs::last_write_time(inner);
  scratch.write("inner.h", "#define VALUE 2 + MORE");
  fs::last_write_time(inner, time);
  EXPECT_THAT(run_source(source, "-DMORE=0"), testing::Pair("2", true));
}

TEST_P(CachedSource, SeesAHeaderThatNowComesFirst) {
  const std::string source = printing_value("#include <value.h>");
  scratch.write("near/other.h", "");
  scratch.write("far/value.h", "#define VALUE 1");
  const std::string options = "-I" + scratch.path("near") + " -I" + scratch.path("far");
  EXPECT_EQ(run_source(source, options).first, "1");
  scratch.write("near/value.h", "#define VALUE 2");
  EXPECT_EQ(run_source(source, options).first, "2");
}

TEST_P(CachedSource, SeesHeadersThatAreAskedForOrNamedByMacros) {
  const std::string quoted = "#define NAME \"value.h\"\n";
  const std::string built = "#define TEXT(x) #x\n#define NAME TEXT(value.h)\n";
  for (const std::string& test : {quoted + "#if __has_include(NAME)", built + "#if __has_include(NAME)",
                                  quoted + "#if 0 < 1 && __has_include(<value.h>)",
                                  built + "#define HAS(x) __has_include(x)\n#if HAS(NAME)"}) {
    SCOPED_TRACE(test);
    fs::remove(scratch.path("value.h"));
    const std::string source = printing_value(test + "\n#include NAME\n#else\n#define VALUE 1\n#endif");
    const std::string options = "-I" + scratch.path("");
    EXPECT_EQ(run_source(source, options).first, "1");
    for (const std::string value : {"2", "3"}) {
      scratch.write("value.h", "#define VALUE " + value);
      EXPECT_EQ(run_source(source, options).first, value);
    }
  }
}

TEST_P(CachedSource, SeesAHeaderThatIsOnlyAskedFor) {
  const std::string source =
      printing_value("#if __has_include(\"mark.h\")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif");
  EXPECT_EQ(run_source(source).first, "1");
  scratch.write("mark.h", "");
  EXPECT_EQ(run_source(source).first, "2");
}

TEST(SoughtFiles, AreKnownUnlessAMacroBuildsAName) {
  const auto are_known = [](const std::string& text, const std::string& options = "") {
    return emulator::sought_files({.path = "k.cu", .text = text, .options = options}).has_value();
  };
  EXPECT_TRUE(are_known("#if defined(__has_include) && __has_include(<cuda/std/bit>)\n#endif"));
  EXPECT_TRUE(are_known("#define NAME \"a.h\"\n#include NAME"));
  EXPECT_TRUE(are_known("#include NAME", "'-DNAME=\"a.h\"'"));
  EXPECT_FALSE(are_known("#include NAME"));
  EXPECT_FALSE(are_known("#define NAME \"a.h\"\n#undef NAME\n#define NAME TEXT(b.h)\n#include NAME"));
  EXPECT_FALSE(are_known("#define HAS __has_include"));
}

TEST_P(CachedSource, TellsTheTimeAnew) {
  const std::string source = printing_value("#define VALUE __TIME__[6] * 256 + __TIME__[7]");
  const std::string first = run_source(source).first;
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_NE(run_source(source).first, first);
}

TEST_P(CachedSource, ReportsTheSameFindingsWhenWarm) {
  const std::string source = printing_value(
      "#define VALUE \"ab\"[get_index()]\n"
      "DEVICE int get_index() { int some[2] = {1, 9}; return some[some[0]]; }");
  const auto report = [&] {
    return report_of({"run", source, "--global", "1",
                      "--options=-DDEVICE=" + std::string(GetParam() == "cu" ? "__device__" : "")},
                     1, {{"KERNSCOPE_CACHE_DIR=" + scratch.path("cache")}})["findings"];
  };
  const Json cold = report();
  EXPECT_EQ(cold[0]["kind"], "out-of-bounds");
  EXPECT_EQ(report(), cold);
}

INSTANTIATE_TEST_SUITE_P(Language, CachedSource, testing::Values("cl", "cu"));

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
