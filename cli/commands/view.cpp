#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/report_text.hpp"
#include "cli/run/run_options.hpp"
#include "cli/run/view_options.hpp"
#include "model/data/npy.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kViewFooter = R"(Examples:
  kernscope view matmul.toml                      statistics of every buffer, after the last launch
  kernscope view matmul.toml 'c[0:4, ::16]'       a slice, as in NumPy
  kernscope view reduce.toml sums --before 2 --as uint
  kernscope view matmul.toml c --on opencl --heat --png c.png
  kernscope view matmul.toml c --on h100.ksr --csv c.csv
  kernscope view c.npy '[-1]')";

struct ViewArguments {
  std::string file;
  std::string backend = "emulator";
  std::string recorded_file;
  std::optional<std::size_t> before;
  std::optional<std::size_t> after;
  ViewOptions view;
  RunOptions options;
  InlineLaunch launch;

  /// How many of them have run at the moment in question.
  [[nodiscard]] std::size_t launches_done(std::size_t launches) const {
    const std::size_t number = before.value_or(after.value_or(launches));
    if (number == 0 || number > launches)
      throw InputError(fmt::format("there is no launch {}; they count from 1 to {}", number, launches));
    return before ? number - 1 : number;
  }
};

void view_array(const ViewArguments& arguments) {
  if (arguments.before || arguments.after)
    throw InputError("--before and --after need launches, which a .npy file lacks");
  const std::string name = std::filesystem::path(arguments.file).stem();
  arguments.view.show({{name}, [&](const std::string&) { return BufferContents{read_npy(arguments.file)}; }});
}

void view_recording(const ViewArguments& arguments) {
  const Recording recording = read_recording(arguments.file);
  const auto files = mapped(recording.runs, &RecordedRun::file);
  if (arguments.recorded_file.empty() && files.size() > 1)
    throw InputError(fmt::format("the recording has several runs; choose one with --run: {}", listed(files)));
  const auto chosen =
      arguments.recorded_file.empty() ? files.begin() : std::ranges::find(files, arguments.recorded_file);
  if (chosen == files.end()) throw InputError(unknown_name("run", arguments.recorded_file, files));
  const RecordedRun& run = recording.runs[chosen - files.begin()];
  const std::size_t done = arguments.launches_done(run.launches.size());
  if (const std::optional<LaunchPlan> plan = find_plan(recording, run)) {
    arguments.view.show(buffers_of(run, *plan, done));
    return;
  }
  const StoredBuffers buffers = buffers_of(run, done);
  const std::string name = arguments.view.buffer_name();
  if (buffers.names.empty() || (!name.empty() && std::ranges::count(buffers.names, name) == 0)) {
    throw InputError(fmt::format(
        "a recording holds only the buffers that have changed{}; for others, view {} with --on {}",
        buffers.names.empty() ? "" : ": " + listed(buffers.names), run.file, arguments.file));
  }
  arguments.view.show(buffers);
}

void view_plan(const ViewArguments& arguments, Report& report) {
  const LaunchPlan plan = read_plan(arguments.file, arguments.launch);
  const std::size_t done = arguments.launches_done(plan.launches.size());
  arguments.view.check(names_of(plan.buffers));
  if (names_recording(arguments.backend)) {
    const Recording recording = read_recording(arguments.backend);
    arguments.view.show(buffers_of(recording.run_of(plan), plan, done));
    return;
  }
  arguments.options.check({arguments.backend});
  bool has_buffers = false;
  const Driver driver = [&](PlanRun& run, Report& own, const PlanRun::Observer& observer) {
    bool completed = has_buffers = run.start(own);
    for (std::size_t launch = 0; completed && launch < done; ++launch)
      completed = run.step(launch, own, observer);
    return completed;
  };
  const FinishedRun finished = run_plan(plan, arguments.options.setup_for(arguments.backend, plan, {}),
                                        arguments.options, report, driver);
  DiagnosticWriter writer = writer_for(STDERR_FILENO);
  for (const Finding& finding : report.findings) fmt::print(stderr, "{}", writer.format(finding));
  for (const std::string& note : report.notes) fmt::print(stderr, "kernscope: note: {}\n", printable(note));
  if (has_buffers) arguments.view.show(buffers_of(*finished.run));
}

Verdict view(const ViewArguments& arguments) {
  const Report report = attempt(arguments.file, [&](Report& own) {
    if (extension_of(arguments.file) == ".npy") {
      view_array(arguments);
    } else if (extension_of(arguments.file) == ".ksr") {
      view_recording(arguments);
    } else {
      view_plan(arguments, own);
    }
    flush_output();
  });
  print_failures(report);
  return report.verdict();
}

}  // namespace

void add_view(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<ViewArguments>();
  CLI::App& command = add_command(app, "view", kViewFooter, "Print, draw or export a buffer");
  add_value(command, "file", "FILE", arguments->file,
            "A launch file, a kernel source, a .npy file or a recording (.ksr)")
      ->required();
  add_view_flags(command, arguments->view);
  const auto any_number = within(std::int64_t{0}, INT64_MAX);
  CLI::Option* before =
      add_value(command, "--before", "N", arguments->before, "As it is before this launch, counting from 1")
          ->check(any_number);
  add_value(command, "--after", "N", arguments->after, "As it is after this launch (default: the last)")
      ->check(any_number)
      ->excludes(before);
  add_value(command, "--on", "BACKEND", arguments->backend, "emulator, opencl[:N], cuda[:N] or a recording")
      ->capture_default_str();
  add_value(command, "--run", "NAME", arguments->recorded_file,
            "Which launch file's run, if FILE is a recording of several");
  add_emulator_flags(command, arguments->options);
  add_route_flags(command, arguments->options.remote);
  add_inline_launch(command, arguments->launch);
  command.callback([arguments, &status] { status = view(*arguments); });
}

}  // namespace kernscope::core::cli
