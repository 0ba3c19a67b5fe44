#include <gmock/gmock.h>

#include "model/launch_file/launch_guess.hpp"
#include "model/source/cpp_tokens.hpp"
#include "model/source/included_files.hpp"
#include "model/source/names.hpp"

namespace kernscope::core::test {
namespace {

using testing::ElementsAre;

TEST(CppTokens, LeaveOutCommentsAndKeepLiteralsWhole) {
  EXPECT_THAT(lex_cpp("a /* b */ 1'000 R\"x(\"})x\" '}' \\\nc // d \\\n e"),
              ElementsAre("a", "1'000", "R\"x(\"})x\"", "'}'", "c"));
}

TEST(CppTokens, ShowIncludesHoweverTheyAreWritten) {
  EXPECT_THAT(names_in_directives("/* c */ # /* d */ include <a/b.h>\n#define H \\\n  "
                                  "\"c.h\"\nf(\"d.h\");\n/*\n#include \"e.h\"\n*/"),
              ElementsAre("a/b.h", "c.h"));
}

TEST(CppTokens, KeepACommentFromChoosingALaunchsAxes) {
  const KernelSignature kernel{.name = "k"};
  EXPECT_EQ(LaunchGuess(kernel, "kernel void k() { /* get_global_id(2) } */ get_global_id( 1 ); }").rank, 2U);
}

TEST(SourceNames, AreThoseOfTheSourceInsideALambdaToo) {
  EXPECT_EQ(cuda::source_name("_ZZZ1kvENKUliE_clEiE4tile"), "tile");
  EXPECT_EQ(cuda::source_name_with_parameters("_Z1wIZ4mainEUliE_EvT_"),
            "w<main::{lambda(int)#1}>(main::{lambda(int)#1})");
  EXPECT_EQ(cuda::source_name("_ZNK1S3getEv"), "S::get");
}

}  // namespace

}  // namespace kernscope::core::test
