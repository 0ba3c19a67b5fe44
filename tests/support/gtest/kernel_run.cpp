#include "tests/support/gtest/kernel_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/session/run/backends.hpp"
#include "library/session/run/plan_run.hpp"
#include "model/backend/time_limit.hpp"
#include "model/findings/finding_text.hpp"
#include "model/languages/cuda/nvrtc.hpp"
#include "model/launch_file/inline_launch.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/support/text.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

/// Sources stay on disk until the process ends, so that findings can quote them.
std::string keep_file(const std::string& name, const std::string& contents, int folder) {
  static Scratch scratch;
  return scratch.write(fmt::format("{}/{}", folder, name), contents);
}

int next_folder() {
  static int count = 0;
  return ++count;
}

bool has_device(std::string_view family) {
  static const DeviceList list = list_devices();
  return std::ranges::any_of(list.devices,
                             [&](const DeviceInfo& device) { return device.name.starts_with(family); });
}

}  // namespace

std::vector<std::string> KernelRun::findings() const {
  std::vector<std::string> list;
  list.reserve(report.findings.size());
  for (const Finding& finding : report.findings)
    list.push_back(fmt::format("{} at {}", name_of(finding.kind), finding.where.line));
  return list;
}

Finding KernelRun::finding() const {
  EXPECT_EQ(report.findings.size(), 1U) << text();
  return report.findings.empty() ? Finding{} : report.findings.front();
}

std::string KernelRun::text() const {
  DiagnosticWriter writer(false);
  std::string all;
  for (const Finding& finding : report.findings) all += writer.format(finding);
  return all;
}

KernelRun run_plan(const LaunchPlan& plan, const RunSettings& settings) {
  RunControl control;
  BackendOptions options = settings.backend_options;
  options.control = &control;
  PlanRun run(plan, open_backend(settings.backend, options));
  KernelRun result{.source = plan.source.text};
  {
    const TimeLimit limit(control, settings.timeout);
    result.completed = run.run(result.report);
  }
  if (result.completed) run.check_expectations(result.report);
  for (const PlannedBuffer& buffer : plan.buffers) result.buffers[buffer.name] = run.read(buffer);
  return result;
}

LaunchPlan plan_for(const std::string& source, const std::string& range, const std::string& arguments,
                    const std::string& options) {
  return plan_for(source, range, arguments, RunSettings{.options = options});
}

LaunchPlan plan_for(const std::string& source, const std::string& range, const std::string& arguments,
                    const RunSettings& settings) {
  std::vector<std::string> sizes = split(range, '/');
  sizes.resize(3);
  InlineLaunch launch{.options = settings.options, .global = sizes[0], .local = sizes[1], .offset = sizes[2]};
  if (!arguments.empty()) launch.arguments = split(arguments, ' ');
  return make_plan(keep_file(settings.file_name, source, next_folder()), launch);
}

KernelRun run_kernel(const std::string& source, const std::string& range, const std::string& arguments,
                     const RunSettings& settings) {
  return run_plan(plan_for(source, range, arguments, settings), settings);
}

KernelRun run_file(const std::string& source, const std::string& launch_file, const RunSettings& settings) {
  const int folder = next_folder();
  keep_file(settings.file_name, source, folder);
  const std::string head =
      fmt::format("source = '{}'\noptions = '{}'\n", settings.file_name, settings.options);
  return run_plan(read_launch_file(keep_file("launch.toml", head + launch_file, folder)), settings);
}

std::vector<std::string> marks_in(const std::string& source, const std::string& label) {
  std::vector<std::string> marks;
  const std::vector<std::string> lines = split(source, '\n');
  const std::string prefix = "// " + label + ": ";
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t start = lines[i].find(prefix);
    if (start == std::string::npos) continue;
    for (const std::string& kind : split(lines[i].substr(start + prefix.size()), ',')) {
      marks.push_back(fmt::format("{} at {}", trimmed(kind), i + 1));
    }
  }
  return marks;
}

testing::AssertionResult as_marked(const KernelRun& run) {
  const std::vector<std::string> marks = marks_in(run.source);
  if (std::ranges::is_permutation(run.findings(), marks)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("expected [{}], but found:\n{}", fmt::join(marks, ", "),
                                                    run.text());
}

std::string input_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const CompileError& error) {
    return error.log();
  } catch (const InputError& error) {
    return fmt::format("{}:{}: {}", error.where().line, error.where().column, error.what());
  }
  return "(no error)";
}

bool has_opencl_device() { return has_device("opencl"); }

bool has_cuda_device() { return has_device("cuda"); }

bool has_nvrtc() { return cuda::has_nvrtc(); }

}  // namespace kernscope::core::test
