// Sizes past the limits of docs/capacity.md, and a machine that lets us down.

#include <fmt/format.h>

#include <csignal>

#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/writer.hpp"
#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

namespace fs = std::filesystem;

std::string repeated(const std::string& text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

class Hostile : public testing::Test {
 protected:
  /// Runs a shell command, in which "$K" is the program.
  ProcessResult shell(const std::string& command) {
    return run_process(
        {"bash", "-c", command},
        {.environment = {std::string("K=") + kProgram, "KERNSCOPE_CACHE_DIR=" + scratch.path("cache")},
         .folder = scratch.path()});
  }

  void write(const std::string& body, const std::string& shape = "4", const std::string& global = "4") {
    write_launch(scratch, "k", "kernel void k(global int* out) { " + body + " }",
                 fmt::format("buffers.out = {{ type = 'int', shape = {} }}\n[[launch]]\nkernel = 'k'\nglobal "
                             "= {}\nargs = ['out']\n",
                             shape, global));
  }

  /// With 4 GiB of address space and a minute of processor time.
  void expect_refusal(const std::string& words, const std::string& file = "k.toml") {
    const ProcessResult result = shell(R"(ulimit -v 4194304 -t 60; "$K" run --threads 2 )" + file);
    EXPECT_THAT(result.status, AllOf(testing::Ge(1), testing::Le(3))) << words;
    EXPECT_THAT((result.out + result.err).substr(0, 20'000), HasSubstr(words));
  }

  Scratch scratch;
};

class HostileSize : public Hostile {
 protected:
  void SetUp() override {
#ifdef KERNSCOPE_SANITIZE
    GTEST_SKIP() << "AddressSanitizer cannot start under a limit on address space";
#endif
  }
};

TEST_F(HostileSize, FilesAreRefusedBeforeTheyAreRead) {
  for (const char* name : {"k.cl", "k.toml"}) {
    write("");
    fs::resize_file(scratch.path(name), std::uint64_t{20} << 30);
    expect_refusal("but the limit for text is 256 MiB");
  }
  scratch.write("k.toml", "source = 'k.cl'\nbuffers.out.file = 'big.npy'");
  fs::resize_file(scratch.write("big.npy", ""), std::uint64_t{20} << 30);
  expect_refusal("big.npy: there is not enough memory for its 21474836480 bytes");
  write("");
  scratch.write("k.cl", "#include \"/dev/zero\"\nkernel void k(global int* out) {}");
  EXPECT_EQ(shell(R"(ulimit -v 4194304 -t 60; "$K" run --threads 2 k.toml)").status, 0) << "it has no length";
}

TEST_F(HostileSize, NestingIsRefused) {
  write("*out = " + repeated("(", 100'000) + "1" + repeated(")", 100'000) + ";");
  expect_refusal("nesting");
  write(repeated("{", 100'000) + repeated("}", 100'000));
  expect_refusal("nesting");
  scratch.write("k.toml", "x = " + repeated("[", 100'000));
  expect_refusal("nested");
  scratch.write("k.toml", repeated("a.", 1'000'000) + "a = 1");
  expect_refusal("nested");
  scratch.write("k.ptx", ".version 7.0\n.target sm_70\n.entry k() " + repeated("{", 100'000));
  expect_refusal("nested", "k.ptx --global 1");
}

TEST_F(HostileSize, MemoryAndRangesAreRefused) {
  write("", "[1000000, 1000000]");
  expect_refusal("256 GiB");
  write("", "10000000000");
  expect_refusal("could not get 40000000000 bytes");
  write("", "4", "[4000000000, 4000000000]");
  expect_refusal("work-items");
  write("int own[1L << 30]; own[*out] = 1;");
  expect_refusal("private memory");
  write("local int own[1L << 30]; own[*out] = 1;");
  expect_refusal("local memory");
  write("k(out);");
  expect_refusal("recursive");
}

TEST_F(HostileSize, EndlessOutputAndFindingsTakeBoundedRoom) {
  write(R"(printf("%999d", 1); out[get_global_id(0) + 4] = 1;)", "4", "1000000");
  const ProcessResult result = shell(R"(ulimit -v 4194304 -t 60; "$K" run --threads 2 k.toml --json)");
  EXPECT_EQ(result.status, 1);
  EXPECT_LT(result.out.size(), 17U << 20);
  EXPECT_EQ(Json::parse(result.out)["findings"].size(), 2U);
}

TEST_F(Hostile, AFullDiskIsReportedAndLeavesEarlierFilesWhole) {
  write("out[get_global_id(0)] = 1;", "100000", "100000");
  ASSERT_EQ(shell(R"("$K" run k.toml --out saved && cp saved/out.npy before.npy)").status, 0);
  write("out[get_global_id(0)] = 2;", "100000", "100000");
  const ProcessResult full = shell(R"(ulimit -f 100; "$K" run k.toml --out saved)");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("cannot write saved/out.npy"));
  EXPECT_EQ(shell("cmp before.npy saved/out.npy && test $(ls saved) = out.npy").status, 0);
  for (const char* words : {"run k.toml --json", "run k.toml", "devices", "view k.toml out", "manual"}) {
    const ProcessResult result = shell(fmt::format(R"("$K" {} > /dev/full)", words));
    EXPECT_THAT(result.status, testing::AnyOf(2, 3)) << words;
    EXPECT_THAT(result.err, HasSubstr("error: cannot write to")) << words;
  }
}

TEST_F(Hostile, ACaptureThatCannotBeFinishedLeavesTheEarlierOneWhole) {
  LaunchPlan plan = plan_for("kernel void k(global char* a, global char* b) {}", "1", "a=char[1] b=char[1]");
  plan.launches[0].kernel = "k";
  for (PlannedBuffer& buffer : plan.buffers) buffer.contents = Bytes{std::byte{1}};
  write_launch_file(scratch.path("saved.toml"), plan, SourceIs::CopiedWithIncludes);
  plan.buffers[0].contents = Bytes{std::byte{2}};
  plan.buffers[1].name = std::string(300, 'b');
  EXPECT_THROW(write_launch_file(scratch.path("saved.toml"), plan, SourceIs::CopiedWithIncludes), InputError);
  EXPECT_THAT(run_plan(read_launch_file(scratch.path("saved.toml"))).values<char>("a"), ElementsAre(1));
}

TEST_F(Hostile, ASignalInMidWriteLeavesTheOldResultOrTheNew) {
  write("out[get_global_id(0)] = 1;", "20000000", "20000000");
  scratch.write("saved/out.npy", "old");
  for (const char* signal : {"KILL", "INT"}) {
    shell(fmt::format(R"(set -m; "$K" run k.toml --checks memory --out saved &
                         until compgen -G 'saved/*.part' || ! kill -0 $!; do :; done; kill -{} $!; wait; rm -f saved/*.part)",
                      signal));
    EXPECT_THAT(fs::file_size(scratch.path("saved/out.npy")), testing::AnyOf(3U, 80'000'128U)) << signal;
  }
}

TEST_F(Hostile, AClosedPipeEndsTheRunQuietly) {
  write(R"(printf("%999d\n", 1);)", "4", "4096");
  const ProcessResult result = shell(R"("$K" run k.toml | head -c 1; exit ${PIPESTATUS[0]})");
  EXPECT_EQ(result.status, 128 + SIGPIPE);
  EXPECT_EQ(result.err, "");
}

TEST_F(Hostile, TheCacheIsPrivateSharedSafelyAndNotNeeded) {
  write("out[get_global_id(0)] = 1;");
  EXPECT_EQ(shell(R"(seq 8 | xargs -P 8 -I _ "$K" run k.toml)").status, 0);
  EXPECT_EQ(fs::status(scratch.path("cache")).permissions(), fs::perms::owner_all);
  EXPECT_EQ(shell("ls cache | grep -c llvmcache-").out, "3\n");  // Program, kernel and code.
  for (const char* unusable : {"/proc/nowhere", "k.cl", "k.cl/below"})
    EXPECT_EQ(shell(fmt::format(R"(KERNSCOPE_CACHE_DIR={} "$K" run k.toml)", unusable)).status, 0)
        << unusable;
}

TEST_F(Hostile, TheCacheIsPrunedToItsLimit) {
  write("out[get_global_id(0)] = 1;");
  EXPECT_EQ(shell(R"(mkdir -m 700 cache; truncate -s 200M cache/llvmcache-{a,b}; "$K" run k.toml)").status,
            0);
  std::uint64_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(scratch.path("cache"))) bytes += entry.file_size();
  EXPECT_LE(bytes, 256U << 20);
}

TEST_F(Hostile, NoNameLeadsOutOfTheOutputFolder) {
  scratch.write("k.cl", "kernel void k() {}");
  for (const char* name : {"../escaped", "/tmp/escaped", "a/../../escaped", "..", "."}) {
    scratch.write("k.toml", fmt::format("source = 'k.cl'\nbuffers.'{}' = {{ type = 'int', shape = 1 }}\n"
                                        "[[launch]]\nkernel = 'k'\nglobal = 1\nargs = []\n",
                                        name));
    const bool has_slash = std::string_view(name).find('/') != std::string_view::npos;
    EXPECT_EQ(shell(R"("$K" run k.toml --out saved/deep)").status, has_slash ? 2 : 0) << name;
  }
  EXPECT_EQ(shell("find . -name '*.npy' | sort").out, "./saved/deep/...npy\n./saved/deep/..npy\n");
}

TEST_F(Hostile, NoTextOfAKernelReachesTheTerminalAsAnEscape) {
  const std::string escape = "\x1b]0;title\x07\xc2\x9b";
  for (const std::string& body :
       {"out[9] = 1; /* " + escape + " */", "\n#error " + escape + "\n",
        "\n#line 1 \"" + escape + "\"\nout[9] = 1;", "printf(\"" + escape + "\");"}) {
    write(body);
    for (const char* words :
         {"run k.toml", "run k.toml --show-lanes --inst-counts",
          "debug k.toml --ex run --ex list < /dev/null", "view k.toml out", "limits k.toml --device h100"}) {
      const ProcessResult result = shell(std::string(R"("$K" )") + words);
      EXPECT_EQ((result.out + result.err).find_first_of("\x1b\x07\x9b"), std::string::npos) << words << body;
    }
  }
}

TEST_F(Hostile, AnIncludeAgainstTheArrowsFailsTheLint) {
  const std::string check = project_file("cmake/check-layers");
  EXPECT_EQ(run_process({check}).status, 0);
  scratch.write("device/a.cpp", "#include \"emulator/emulator.hpp\"\n");
  EXPECT_THAT(run_process({check, scratch.path()}).err, HasSubstr("device/ may not include"));
}

TEST_F(Hostile, ACycleAmongSubfoldersFailsTheLint) {
  const std::vector<std::string> check{project_file("cmake/check-layers"), scratch.path()};
  scratch.write("model/plan/deep/a.cpp", "#include \"model/data/b.hpp\"\n");
  EXPECT_EQ(run_process(check).status, 0);
  scratch.write("model/data/b.cpp", "#include \"model/plan/c.hpp\"\n");
  const ProcessResult result = run_process(check);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("model/data/b.cpp:1 includes model/plan/c.hpp"));
}

TEST_F(Hostile, ALinkAgainstTheArrowsFailsTheLint) {
  std::string commands;
  for (const auto& [part, code] :
       {std::pair("model", "void up(); void down() { up(); }"), std::pair("cli", "void up() {}")}) {
    const std::string source =
        scratch.write(fmt::format("{}/a.cpp", part), fmt::format("namespace kernscope {{ {} }}", code));
    const std::string object = scratch.write(fmt::format("build/{}.o", part), "");
    ASSERT_EQ(run_process({KERNSCOPE_CLANG, "-o", object, "-c", source}).status, 0);
    commands += fmt::format("  \"command\": \"clang -o {}.o -c {}\",\n", part, source);
  }
  scratch.write("build/compile_commands.json", commands);
  EXPECT_THAT(run_process({project_file("cmake/check-layers"), scratch.path()}).err,
              HasSubstr("model/ may not include or link cli/: uses kernscope::up()"));
}

}  // namespace
}  // namespace kernscope::core::test
