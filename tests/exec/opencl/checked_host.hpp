#pragma once

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {

using testing::ContainsRegex;
using testing::EndsWith;

class Exec : public testing::Test {
 protected:
  /// Runs a scenario of the host program, in the scratch folder.
  ProcessResult exec(const std::string& scenario, std::vector<std::string> words = {},
                     const std::string& input = "") {
    words.insert(words.begin(), "exec");
    words.insert(words.end(), {"--", kHostProgram, scenario});
    return kernscope(words, {.folder = scratch.path(), .input = input});
  }

  Scratch scratch;
};

}  // namespace kernscope::core::test
