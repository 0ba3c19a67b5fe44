#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/plan/launch_plan.hpp"
#include "model/report/report.hpp"

namespace kernscope::core::test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct RunSettings {
  std::string options;
  std::string backend = "emulator";
  BackendOptions backend_options;
  double timeout = 60;
  std::string file_name = "kernel.cl";  ///< Its extension gives the language.
};

struct KernelRun {
  Report report;
  bool completed = false;
  std::map<std::string, Array> buffers;
  std::string source;

  template <class T>
  [[nodiscard]] std::vector<T> values(const std::string& buffer) const {
    const Bytes& data = buffers.at(buffer).data;
    std::vector<T> result(data.size() / sizeof(T));
    std::memcpy(result.data(), data.data(), data.size());
    return result;
  }

  /// Each finding as "KIND at LINE".
  [[nodiscard]] std::vector<std::string> findings() const;
  /// The only finding; fails the test if there is not exactly one.
  [[nodiscard]] Finding finding() const;
  /// The findings as the command line shows them.
  [[nodiscard]] std::string text() const;
};

KernelRun run_plan(const LaunchPlan& plan, const RunSettings& settings = {});

/// `range` is "GLOBAL", "GLOBAL/LOCAL" or "GLOBAL/LOCAL/OFFSET"; `arguments` are --arg values with spaces
/// between.
LaunchPlan plan_for(const std::string& source, const std::string& range, const std::string& arguments,
                    const std::string& options = "");
LaunchPlan plan_for(const std::string& source, const std::string& range, const std::string& arguments,
                    const RunSettings& settings);

KernelRun run_kernel(const std::string& source, const std::string& range, const std::string& arguments,
                     const RunSettings& settings = {});

/// `launch_file` is everything after the `source` line.
KernelRun run_file(const std::string& source, const std::string& launch_file,
                   const RunSettings& settings = {});

/// "KIND at LINE" for each `// LABEL: KIND` comment.
std::vector<std::string> marks_in(const std::string& source, const std::string& label = "finding");

/// The findings are exactly those that the source marks with `// finding: KIND`: none, if it has no marks.
testing::AssertionResult as_marked(const KernelRun& run);

/// "LINE:COLUMN: MESSAGE" of the InputError that `action` throws.
std::string input_error_of(const std::function<void()>& action);

bool has_opencl_device();
bool has_cuda_device();
bool has_nvrtc();

inline const RunSettings kOpenCL3{.options = "-cl-std=CL3.0"};

}  // namespace kernscope::core::test

#define SKIP_WITHOUT_OPENCL() \
  if (!kernscope::core::test::has_opencl_device()) GTEST_SKIP() << "no OpenCL device is installed"

#define SKIP_WITHOUT_NVRTC() \
  if (!kernscope::core::test::has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed"

#define SKIP_WITHOUT_CUDA_DEVICE() \
  if (!kernscope::core::test::has_cuda_device()) GTEST_SKIP() << "there is no CUDA device"
