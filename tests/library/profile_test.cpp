#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

using Json = nlohmann::json;
using testing::Pair;
using testing::UnorderedElementsAre;

/// How many events of a category each name has.
std::map<std::string, int> counts_in(const std::string& trace_file, const std::string& category) {
  std::map<std::string, int> counts;
  const Json trace = Json::parse(std::ifstream(trace_file));
  for (const Json& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X" && event.at("cat") == category) ++counts[event.at("name")];
  }
  return counts;
}

ON_EACH_BACKEND(Profiles);

TEST_P(Profiles, TotalTheEventsByName) {
  const auto x = counting(64);
  const Kernel add = backend().build(add_step()).global(64).with(x);
  for (int round = 0; round < 3; ++round) add();
  add.label("say \"hi\"\x1b").on(backend().new_queue("side"))();
  std::ignore = sum(x, 0).get({.label = "result"});

  const Profile profile = backend().profile();
  std::map<std::string, std::uint64_t> counts;
  double seconds = 0;
  for (const Profile::Total& total : profile.totals) {
    counts[total.name] = total.count;
    seconds += total.seconds;
  }
  EXPECT_THAT(counts, UnorderedElementsAre(Pair("upload", 1), Pair("add", 3), Pair("say \"hi\"\x1b", 1),
                                           Pair("sum", 2), Pair("result", 1)));
  EXPECT_TRUE(std::ranges::is_sorted(profile.totals, std::greater(), &Profile::Total::seconds));
  EXPECT_DOUBLE_EQ(profile.events, seconds);
  EXPECT_EQ(std::ranges::find(profile.spans, "say \"hi\"\x1b", &Profile::Span::name)->track, "side");
  for (const double part : {profile.events, profile.compile, profile.blocked, profile.host})
    EXPECT_THAT(part, AllOf(testing::Gt(0), testing::Lt(profile.wall)));
  EXPECT_THAT((std::ostringstream() << profile).str(), AllOf(HasSubstr("say \"hi\"\\x1b"), HasSubstr("###")));

  const Scratch scratch;
  profile.save_trace(scratch.path("trace.json"));
  EXPECT_THAT(counts_in(scratch.path("trace.json"), "launch"),
              UnorderedElementsAre(Pair("add", 3), Pair("say \"hi\"\x1b", 1), Pair("sum", 2)));
}

TEST(Profile, CountsEveryBuildCall) {
  const Backend emulator("emulator", {.profile = true});
  std::ignore = emulator.build(add_step());
  const double first = emulator.profile().compile;
  std::ignore = emulator.build(add_step());
  EXPECT_GT(emulator.profile().compile, first);
}

TEST(Profile, MustBeAskedForAtTheStart) {
  EXPECT_REFUSED(InputError, Backend("emulator").profile(), "keeps no profile");
}

TEST(Profile, OnTheCommandLine) {
  const Scratch scratch;
  const std::string trace = scratch.path("trace.json");
  const std::string saxpy = project_file("samples/saxpy.toml");
  const ProcessResult text =
      kernscope({"run", saxpy, project_file("samples/reduce.toml"), "--profile", "--trace", trace});
  EXPECT_EQ(text.status, 0) << text.err;
  EXPECT_THAT(text.out,
              AllOf(testing::ContainsRegex("\nsaxpy +1 "), HasSubstr("\nblocked "), HasSubstr("\nhost ")));
  EXPECT_EQ(counts_in(trace, "launch").size(), 2);
  EXPECT_EQ(counts_in(trace, "compile").at("build saxpy.cl"), 1);

  const Json profile = Json::parse(kernscope({"run", saxpy, "--profile", "--json"}).out).at("profile");
  EXPECT_EQ(profile.at("totals").size(), 4);
  EXPECT_GT(profile.at("wall_seconds"), profile.at("compile_seconds"));
  EXPECT_FALSE(Json::parse(kernscope({"run", saxpy, "--json"}).out).contains("profile"));
  EXPECT_EQ(kernscope({"run", saxpy, "--trace", scratch.path("nonesuch/trace.json")}).status, 2);
}

TEST(Profile, OfADiffHasBothSides) {
  SKIP_WITHOUT("opencl");
  EXPECT_THAT(kernscope({"diff", project_file("samples/saxpy.toml"), "--against", "opencl", "--profile"}).out,
              AllOf(HasSubstr("\nsaxpy on emulator  "), HasSubstr("\nsaxpy on opencl:0  ")));
}

}  // namespace
}  // namespace kernscope::test
