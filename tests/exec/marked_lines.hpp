#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/support/files.hpp"
#include "model/support/text.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"

namespace kernscope::core::test {

/// "NAME:LINE:" for each line of a project's file whose closing comment lists this mark.
inline std::vector<std::string> marked_lines(const std::string& file, const std::string& mark) {
  std::vector<std::string> places;
  std::size_t number = 0;
  for (const std::string& text : split(read_text(project_file(file)), '\n')) {
    ++number;
    const std::size_t comment = text.rfind("  //");
    if (comment != std::string::npos &&
        (text.substr(comment) + ",").find(" " + mark + ",") != std::string::npos)
      places.push_back(fmt::format("{}:{}:", std::filesystem::path(file).filename().string(), number));
  }
  return places;
}

/// A pattern that is correct, and what is said of its faulty twin, if it has one.
struct Pattern {
  std::string name;
  std::string message;
};

inline void expect_clean(const ProcessResult& result) {
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "ok\n");
  EXPECT_THAT(result.err, testing::EndsWith(": no findings\n"));
}

inline void expect_fault(const ProcessResult& result, const std::string& file, const Pattern& pattern) {
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr(pattern.message));
  EXPECT_THAT(result.err, HasSubstr(": 1 error, 0 warnings"));
  const std::vector<std::string> lines = marked_lines(file, pattern.name);
  EXPECT_FALSE(lines.empty());
  for (const std::string& line : lines) EXPECT_THAT(result.err, HasSubstr(line));
}

}  // namespace kernscope::core::test
