// Calls every function that Clang's opencl-c.h declares for the extensions that the emulator offers.

#include <fmt/format.h>

#include "model/support/text.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"

namespace kernscope::core::test {
namespace {

const char* const kExtensions =
    "-cl-ext=-all,+cl_khr_fp64,+cl_khr_fp16,+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_"
    "atomics,"
    "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,"
    "+cl_khr_int64_extended_atomics,+__opencl_c_fp64,+__opencl_c_int64,+__opencl_c_generic_address_space,"
    "+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,+__opencl_c_atomic_scope_device,"
    "+__opencl_c_work_group_collective_functions";

/// A call with zeros for a line of Clang's AST dump such as `FunctionDecl ... sin 'float (__private float)'`.
std::string call_for(const std::string& line) {
  const std::size_t quote = line.find(" '");
  if (!line.starts_with("|-FunctionDecl") || line.find("image") != std::string::npos) return "";
  const std::size_t name = line.rfind(' ', quote - 1) + 1;
  const std::size_t open = line.find('(', quote);
  std::vector<std::string> arguments;
  for (std::string type : split(line.substr(open + 1, line.find(')', open) - open - 1), ',')) {
    if (type.ends_with("__private")) type.resize(type.size() - std::size("__private") + 1);
    if (trimmed(type).starts_with("__private") && type.find('*') == std::string::npos)
      type.erase(0, type.find("__private") + 9);
    if (type != "void" && trimmed(type) != "...") arguments.push_back(fmt::format("({})0", trimmed(type)));
  }
  return fmt::format("{}({});\n", line.substr(name, quote - name), fmt::join(arguments, ", "));
}

class BuiltinCoverage : public testing::TestWithParam<const char*> {};

TEST_P(BuiltinCoverage, EveryDeclaredOverloadIsDefined) {
  const std::string standard = std::string("-cl-std=CL") + GetParam();
  const ProcessResult dump = run_process({KERNSCOPE_CLANG, "--target=nvptx64--", "-nogpulib", "-x", "cl",
                                          standard, "-cl-no-stdinc", "-include", "opencl-c.h", "-Xclang",
                                          kExtensions, "-Xclang", "-ast-dump", "-fsyntax-only", "/dev/null"});
  ASSERT_EQ(dump.status, 0) << dump.err;
  std::string calls;
  std::size_t count = 0;
  for (const std::string& line : split(dump.out, '\n')) {
    const std::string call = call_for(line);
    calls += call;
    count += call.empty() ? 0 : 1;
  }
  EXPECT_GT(count, 9000U);
  // A launch refuses any undefined function that it can reach, whether or not it does.
  const std::string source =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(int never) {\nif (!never) return;\n" +
      calls + "}";
  EXPECT_EQ(input_error_of([&] {
              EXPECT_TRUE(run_kernel(source, "1", "never=0", {.options = "-w " + standard}).completed);
            }),
            "(no error)");
}

INSTANTIATE_TEST_SUITE_P(OpenCL, BuiltinCoverage, testing::Values("1.2", "3.0"));

}  // namespace
}  // namespace kernscope::core::test
