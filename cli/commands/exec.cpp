#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/exec/child.hpp"
#include "cli/exec/completeness.hpp"
#include "cli/exec/replay.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/report_text.hpp"
#include "cli/run/run_options.hpp"
#include "library/session/run/named_devices.hpp"
#include "model/support/folders.hpp"
#include "model/support/output_guard.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kExecFooter =
    R"(The program finds one OpenCL platform and one CUDA device, the emulator. Build CUDA programs with
nvcc -cudart shared -lineinfo -g. Our own text goes to standard error.
--timeout is for each launch. Without errors, the exit status is the program's.

Examples:
  kernscope exec -- ./app input.dat
  kernscope exec --checks memory --device h100 --junit app.xml -- python3 train.py
  kernscope exec --capture bugs --capture-findings -- ./app
  kernscope exec --against opencl -- ./app
  kernscope exec --debug -- ./app)";

struct ExecArguments {
  std::vector<std::string> command;
  RunOptions options;
  std::vector<std::string> kernels;
  int error_exit_code = static_cast<int>(Verdict::Findings);
  CaptureSettings capture;
  std::uint64_t capture_mebibytes = 1024;
  std::string against;
  bool debug = false;
};

fs::path own_path() { return fs::read_symlink("/proc/self/exe"); }

void adopt(const DeviceProfile& profile, ExecSettings& settings) {
  settings.limits = profile.opencl.value_or(settings.limits);
  settings.cuda_limits = profile.cuda.value_or(settings.cuda_limits);
  if (!profile.opencl || !profile.cuda) settings.api_without_limits = profile.cuda ? Api::OpenCL : Api::Cuda;
  if (settings.cuda_limits.architecture == 0)
    settings.cuda_limits.architecture = kDefaultCudaLimits.architecture;
}

ExecSettings settings_of(const ExecArguments& arguments) {
  const RunOptions& options = arguments.options;
  options.check({"emulator", arguments.against.empty() ? "emulator" : arguments.against});
  std::ignore = options.suppressions();
  ExecSettings settings{
      .checks = options.chosen_checks(),
      .threads = options.threads,
      .timeout = options.timeout,
      .compute_units = static_cast<unsigned>(options.oclgrind.number_or("compute-units", 0)),
      .counts_operations = options.counts_operations,
      .build_options = options.oclgrind.value_of("build-options"),
      .kernels = arguments.kernels,
      .capture = arguments.capture,
      .replays = !arguments.against.empty(),
      .debugs = arguments.debug || options.oclgrind.is_set("interactive")};
  if (!options.device.empty())
    adopt(find_profile(options.device, {.route = options.remote.route()}), settings);
  settings.limits = options.oclgrind.limited(settings.limits);
  for (const std::string& file : options.suppression_files)
    settings.suppression_files.push_back(fs::absolute(file));
  if (std::string& folder = settings.capture.folder; !folder.empty()) {
    make_folder(folder);
    folder = fs::absolute(folder).lexically_normal();
    settings.capture.most_bytes = arguments.capture_mebibytes << 20;
  }
  return settings;
}

fs::path own_library(const std::string& name) {
  fs::path library = own_path().parent_path().parent_path() / "lib/kernscope" / name;
  if (!fs::exists(library))
    throw BackendError(fmt::format("a part of Kernscope, {}, is missing", library.string()));
  return library;
}

std::string in_front_of(const char* variable, const std::string& first, char separator) {
  const char* rest = std::getenv(variable);
  return rest != nullptr && *rest != '\0' ? first + separator + rest : first;
}

/// Makes the ICD loader find our platform and no other, and the dynamic loader our CUDA libraries.
Environment environment_for(const ExecFolder& folder) {
  const fs::path vendors = folder.path() / "vendors/";
  fs::create_directory(vendors);
  write_atomically(vendors / "kernscope.icd", {own_library("libkernscope-opencl.so").string(), "\n"});
  return {{kExecVariable, folder.path()},
          {"OCL_ICD_VENDORS", vendors},
          {"OCL_ICD_FILENAMES", ""},
          {"LD_LIBRARY_PATH",
           in_front_of("LD_LIBRARY_PATH", own_library("cuda/libcuda.so.1").parent_path(), ':')},
          // PyCUDA makes cubins, which keep their PTX only with this.
          {"PYCUDA_DEFAULT_NVCC_FLAGS", in_front_of("PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo", ' ')}};
}

class CheckedRun {
 public:
  explicit CheckedRun(const ExecArguments& arguments)
      : arguments_(arguments),
        folder_(settings_of(arguments)),
        collector_(arguments.options.oclgrind.value_of("log"), arguments.options.output.most_findings) {
    if (!arguments.against.empty())
      replay_.emplace(folder_, arguments.against, arguments.options.remote.route(), collector_);
  }

  /// Returns the program's exit code.
  int run(Report& report) {
    const Ending ending = run_child(arguments_.command, environment_for(folder_), [this] { collect(); });
    collect();
    verdict_before_gaps_ = collector_.report().verdict();
    for (const Failure& gap : gaps_in(folder_, ending, collector_.report())) collector_.add(gap);
    warn_of_unused_names();
    if (replay_) replay_->summarise();
    collector_.summarise();
    report = collector_.report();
    report.file = arguments_.command.front();
    return ending.exit_code();
  }

  /// Of what the program did, whether or not that was all that it should have done.
  [[nodiscard]] Verdict verdict_before_gaps() const { return verdict_before_gaps_; }

  void debug() const {
    if (!folder_.settings().debugs) return;
    if (launch_to_debug_.empty()) {
      collector_.say("there is no launch with an error to debug");
      return;
    }
    const RunOptions& options = arguments_.options;
    std::vector<std::string> command{own_path(), "debug", launch_to_debug_, "--checks", options.checks,
                                     "--ex",     "run"};
    if (options.strict) command.emplace_back("--strict");
    for (const std::string& file : options.suppression_files)
      command.insert(command.end(), {"--suppressions", file});
    // The debugger has no log, and would refuse the variable.
    run_child(command, {{"OCLGRIND_LOG", ""}}, [] {});
  }

 private:
  /// It must not throw, which would leave the program running on its own.
  void collect() {
    const Report trouble = attempt("", [this](Report&) {
      while (const std::optional<ExecRecord> record = folder_.next_record()) {
        collector_.add(*record);
        for (const SavedLaunch& saved : record->saved) {
          if (saved.purpose == SavedLaunch::Purpose::Replay && replay_) replay_->compare(saved);
          if (saved.purpose == SavedLaunch::Purpose::Debug) launch_to_debug_ = saved.file;
        }
      }
    });
    for (const Failure& failure : trouble.failures) {
      folder_.counters().replay_is_over = true;
      collector_.add(failure);
    }
  }

  void warn_of_unused_names() const {
    for (const std::string& name : arguments_.capture.kernels) {
      if (std::ranges::count(collector_.report().launches, name, &LaunchSummary::kernel) == 0)
        collector_.say(fmt::format("warning: the program launched no kernel called '{}'", name));
    }
  }

  const ExecArguments& arguments_;
  ExecFolder folder_;
  Collector collector_;
  std::optional<Replay> replay_;
  std::string launch_to_debug_;
  Verdict verdict_before_gaps_ = Verdict::Clean;
};

int exec(ExecArguments& arguments) {
  std::optional<CheckedRun> checked;
  std::optional<int> programs_code;
  Report report = attempt("", [&](Report& result) {
    if (arguments.command.empty()) throw InputError("exec needs a program, as in: kernscope exec -- ./app");
    arguments.options.oclgrind.apply(arguments.options, {"log", "interactive"});
    for (const std::string& word : arguments.command) note_input(word);
    checked.emplace(arguments);
    arguments.options.output.check_files();
    programs_code = checked->run(result);
  });
  if (!programs_code) print_failures(report);
  Verdict verdict = report.verdict();
  if (const Verdict written = write_reports(arguments.options.output, std::move(report));
      written != Verdict::Clean)
    return static_cast<int>(written);
  if (!programs_code || !checked) return static_cast<int>(verdict);
  checked->debug();
  // A program that fails says more with its own status than we would.
  if (*programs_code != 0) verdict = checked->verdict_before_gaps();
  if (verdict == Verdict::Clean || arguments.error_exit_code == 0) return *programs_code;
  return verdict == Verdict::Findings ? arguments.error_exit_code : static_cast<int>(verdict);
}

void add_capture_options(CLI::App& command, ExecArguments& arguments) {
  CaptureSettings& capture = arguments.capture;
  CLI::Option* folder = add_value(command, "--capture", "DIR", capture.folder,
                                  "Save launches here as launch files: all, or those chosen below");
  const auto add = [&](const char* flag, auto& value, const char* type, const std::string& help) {
    return add_value(command, flag, type, value, help)->allow_extra_args(false)->needs(folder);
  };
  add("--capture-kernel", capture.kernels, "NAME", "Those of this kernel");
  add("--capture-launch", capture.launches, "N", "The Nth, from 1")
      ->delimiter(',')
      ->check(within(std::int64_t{1}, INT64_MAX));
  command.add_flag("--capture-findings", capture.findings, "Those that bring a new finding")->needs(folder);
  add("--capture-limit", arguments.capture_mebibytes, "MIB", "Save no more than this in all")
      ->capture_default_str()
      ->check(within(1, 1 << 30));
}

}  // namespace

void add_exec(CLI::App& app, Verdict& status, const std::vector<std::string>& after_dashes) {
  const auto arguments = std::make_shared<ExecArguments>();
  CLI::App& command =
      add_command(app, "exec", kExecFooter, "Run an unmodified OpenCL or CUDA program on the emulator");
  command.positionals_at_end();
  add_value(command, "program", "WORD", arguments->command, "The program and its arguments, after --");
  RunOptions& options = arguments->options;
  add_emulator_flags(command, options);
  add_counting_flag(command, options);
  add_value(command, "--kernel", "NAME", arguments->kernels, "Check only this kernel; may be repeated")
      ->allow_extra_args(false);
  add_value(command, "--error-exitcode", "N", arguments->error_exit_code,
            "The exit status after errors; 0 keeps the program's")
      ->capture_default_str()
      ->check(within(0, 255));
  add_report_flags(command, options.output);
  command.remove_option(command.get_option("--json"));
  add_capture_options(command, *arguments);
  add_value(command, "--against", "DEVICE", arguments->against,
            "Replay each launch on this device, and name the first that differs");
  add_route_flags(command, options.remote);
  command.add_flag("--debug", arguments->debug,
                   "Afterwards, open the debugger at the first error in a kernel");
  add_oclgrind_flags(command, options.oclgrind);
  command.callback([arguments, after_dashes, &status] {
    std::vector<std::string>& words = arguments->command;
    // If the program has been named already, the dashes are its own.
    if (!after_dashes.empty())
      words.insert(words.end(), after_dashes.begin() + (words.empty() ? 1 : 0), after_dashes.end());
    status = static_cast<Verdict>(exec(*arguments));
  });
}

}  // namespace kernscope::core::cli
