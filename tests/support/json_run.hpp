#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {

using Json = nlohmann::json;

/// Runs the program with --json, and checks its exit status.
inline Json report_of(std::vector<std::string> arguments, int status, const ProcessOptions& options = {}) {
  arguments.emplace_back("--json");
  const ProcessResult result = kernscope(arguments, options);
  EXPECT_EQ(result.status, status) << result.out << result.err;
  return Json::parse(result.out);
}

/// Writes NAME.cl and NAME.toml, which is `tables` after its `source` line, and returns the latter's path.
inline std::string write_launch(Scratch& scratch, const std::string& name, const std::string& source,
                                const std::string& tables) {
  const std::filesystem::path file = scratch.write(name + ".cl", source);
  return scratch.write(name + ".toml", "source = '" + file.filename().string() + "'\n" + tables);
}

/// Clang's version differs between the emulator and every driver, so a kernel can tell where it runs.
inline const std::string kWhereAmI = "#define EMULATED (__clang_major__ == 22)\n";

}  // namespace kernscope::core::test
