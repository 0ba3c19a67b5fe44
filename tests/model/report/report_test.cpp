#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include "model/findings/finding_text.hpp"
#include "model/report/report.hpp"
#include "model/support/text.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

TEST(FindingText, ReadsLikeACompilerDiagnostic) {
  Scratch scratch;
  const std::string file = scratch.write("a.cl", "first\r\n\tx = /* é */ y[9];\r\n");
  const Finding finding{.message = "reads y[9]",
                        .where = {file, 2, 15},
                        .kernel = "k",
                        .count = 6,
                        .work_items = 3,
                        .work_item = Size3{4, 1, 0},
                        .group = Size3{1, 0, 0},
                        .related = {{{file, 1}, "see"}}};
  EXPECT_EQ(DiagnosticWriter(false).format(finding),
            file + ":2:15: error: reads y[9] [out-of-bounds]\n" +
                "    2 | \tx = /* é */ y[9];\n"
                "      | \t            ^\n"
                "  note: first by work-item (4, 1) in group 1 of kernel 'k'; 3 work-items, 6 times in all\n" +
                file + ":1: note: see\n    1 | first\n");
}

TEST(Findings, RepeatsAtOnePlaceAreMerged) {
  std::vector<Finding> findings;
  const Finding first{.message = "first", .where = {"a.cl", 3, 1}, .count = 2, .work_item = Size3{}};
  Finding second = first;
  second.message = "second";
  add_finding(findings, first);
  add_finding(findings, second);
  second.kind = FindingKind::Misaligned;
  add_finding(findings, second);
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].message, "first");
  EXPECT_EQ(findings[0].count, 4U);
}

TEST(Text, AnyOutputStaysTextInJsonAndOnTerminals) {
  EXPECT_EQ(printable("a\x1b[2J\xc2\x9b\xff é\n"), "a\\x1b[2J\\xc2\\x9b\\xff é\n");
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const Report report{.launches = {{.output = bytes}}};
    return nlohmann::json::accept(to_json({report})) &&
           printable(bytes).find_first_of("\x1b\r\a") == std::string::npos;
  }));
}

}  // namespace
}  // namespace kernscope::core::test
