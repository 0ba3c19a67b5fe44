// Times Kernscope beside its peers. Each figure is a ratio of medians from alternating runs.

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

#include "model/data/compare.hpp"
#include "model/data/contents.hpp"
#include "model/languages/cuda/nvrtc.hpp"
#include "model/support/stopwatch.hpp"
#include "tests/bench/long_kernels.hpp"
#include "tests/bench/small_launch.hpp"
#include "tests/support/conversation.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

using Command = std::vector<std::string>;
using Timer = std::function<double()>;

ProcessResult checked(const Command& command, const ProcessOptions& options = {}, int status = 0) {
  ProcessResult result = run_process(command, options);
  if (result.status != status)
    throw std::runtime_error(
        fmt::format("{} failed:\n{}{}", fmt::join(command, " "), result.out, result.err));
  return result;
}

double run_seconds(const ProcessResult& result) {
  const nlohmann::json report = nlohmann::json::parse(result.out);
  double seconds = 0;
  for (const auto& launch : report["launches"]) seconds += launch["run_seconds"].get<double>();
  return seconds;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::vector<std::filesystem::path> launch_files(const std::string& folder, bool small = false) {
  std::vector<std::filesystem::path> files(
      std::filesystem::directory_iterator(project_file("tests/bench/" + folder)), {});
  std::erase_if(files, [&](const auto& file) {
    return file.extension() != ".toml" || file.stem().string().ends_with("-small") != small;
  });
  std::ranges::sort(files);
  return files;
}

class Bench {
 public:
  explicit Bench(int runs) : runs_(runs) {
    scratch_.write("add.cl",
                   "kernel void add(global float* c, global float* a, global float* b) {\n"
                   "  size_t i = get_global_id(0);\n  c[i] = a[i] + b[i];\n}\n");
  }

  [[nodiscard]] bool met_all() const { return met_all_; }

  void kernels(const std::string& checks, bool oclgrind, double target,
               const std::string& folder = "opencl") {
    fmt::print("\n{}: --checks {} against {}\n", folder, checks,
               oclgrind ? "Oclgrind" : "the first OpenCL device");
    const std::vector<std::filesystem::path> files = launch_files(folder, oclgrind);
    double log_sum = 0;
    double worst = 0;
    for (const std::filesystem::path& file : files) {
      const Command ours{kProgram, "run", file, "--json", "--checks", checks};
      const Command theirs{kProgram, "run", file, "--json", "--on", "opencl"};
      // Rounding moves whole steps and levels in some of the other shapes.
      if (!oclgrind && folder == "opencl")
        checked({kProgram, "diff", file, "--against", "opencl", "--checks", checks, "--rel", "1e-3", "--abs",
                 "1e-3"});
      ProcessOptions peer;
      if (oclgrind) peer.environment = oclgrind_environment(checks == "all", checks == "all");
      // With fewer checks the peer is faster, so this can only count against us.
      if (oclgrind && checks == "all" && run_process(theirs, peer).status != 0) {
        fmt::print(
            "  (Oclgrind fails on the next with both its checks, so it runs with only the one for races)\n");
        peer.environment = oclgrind_environment(true, false);
      }
      const double own = ratio(
          file.stem(), [&] { return run_seconds(checked(ours)); },
          [&] { return run_seconds(checked(theirs, peer)); });
      log_sum += std::log(own);
      worst = std::max(worst, own);
    }
    fmt::print("  the worst: {:.4f}\n", worst);
    judge("geometric mean", std::exp(log_sum / static_cast<double>(files.size())), target);
  }

  void threads() {
    fmt::print("\nTwo threads against one, with --checks memory\n");
    for (const std::string name : {"matmul", "nbody"}) {
      const auto seconds = [&](const char* count) {
        return run_seconds(checked({kProgram, "run", project_file("tests/bench/opencl/" + name + ".toml"),
                                    "--json", "--checks", "memory", "--threads", count}));
      };
      judge(name, ratio(name, [&] { return seconds("2"); }, [&] { return seconds("1"); }, 3), 0.6);
    }
  }

  void start_up() {
    fmt::print("\nA small kernel, process start to exit, against oclgrind-kernel\n");

    scratch_.write("add.sim",
                   "add.cl\nadd\n16 1 1\n4 1 1\n<size=64 fill=0>\n<size=64 fill=1>\n<size=64 fill=1>\n");
    const auto ours = [&](const std::string& cache) {
      return checked(vector_add(16), {{"KERNSCOPE_CACHE_DIR=" + scratch_.path(cache)}, scratch_.path()})
          .seconds;
    };
    const Timer theirs = [&] {
      return checked({"oclgrind-kernel", "add.sim"}, {.folder = scratch_.path()}).seconds;
    };
    int caches = 0;
    judge("cold code cache", ratio("cold", [&] { return ours(std::to_string(caches++)); }, theirs, 7), 3);
    judge("warm code cache", ratio("warm", [&] { return ours("0"); }, theirs, 7), 1);
  }

  void first_runs() {
    fmt::print("\nWhole first runs of long kernels with no code cache, against the first OpenCL device\n");
    const auto whole_run = [&](const std::string& file, const char* back_end) -> Timer {
      return [=] {
        return checked({kProgram, "run", file, "--on", back_end},
                       {{"KERNSCOPE_CACHE_DIR=", "POCL_KERNEL_CACHE=0"}})
            .seconds;
      };
    };
    for (const LongKernel& kernel : long_kernels()) {
      const std::string shorter = kernel.write(scratch_, 1);
      const std::string longer = kernel.write(scratch_, 4);
      judge("first run", ratio(kernel.name, whole_run(shorter, "emulator"), whole_run(shorter, "opencl")),
            0.5);
      judge("four times the lines",
            ratio(kernel.name, whole_run(longer, "emulator"), whole_run(shorter, "emulator")), 5);
      const auto at_another_size = [&, resized = kernel.write(scratch_, 1, 128)] {
        const ProcessOptions cached{{"KERNSCOPE_CACHE_DIR=" + scratch_.path("sizes")}};
        std::filesystem::remove_all(scratch_.path("sizes"));
        checked({kProgram, "run", shorter}, cached);
        return checked({kProgram, "run", resized}, cached).seconds;
      };
      std::ignore = ratio("  at another size", at_another_size, whole_run(shorter, "emulator"));
    }
  }

  void warps() {
    if (!cuda::has_nvrtc()) {
      fmt::print("\nWarps: skipped, because NVRTC is not installed\n");
      return;
    }
    fmt::print("\nCUDA kernels that work in warps, with all checks, against --checks memory\n");
    for (const std::filesystem::path& file : launch_files("warps")) {
      const auto timer = [&](const char* checks) -> Timer {
        return [=] { return run_seconds(checked({kProgram, "run", file, "--json", checks})); };
      };
      std::ignore = ratio(file.stem(), timer("--checks=all"), timer("--checks=memory"));
    }
  }

  void repeated_fault() {
    fmt::print("\nA million work-items with one bug, against twice the clean run plus 50 ms\n");
    const std::string source = scratch_.write(
        "fill.cl", "kernel void fill(global int* x, int shift) { x[get_global_id(0) + shift] = 1; }");
    const auto seconds = [&](const std::string& shift, int status) {
      return checked({kProgram, "run", source, "--global", "1048576", "--arg", "x=int[1048576]", "--arg",
                      "shift=" + shift},
                     {}, status)
          .seconds;
    };
    judge("faulty run",
          ratio(
              "fill", [&] { return seconds("1048576", 1); }, [&] { return 2 * seconds("0", 0) + 0.05; }, 3),
          1);
  }

  void races() {
    const auto timer = [](const std::string& name, const char* flag, int status = 0) -> Timer {
      const Command run{kProgram, "run", project_file("tests/bench/races/" + name + ".toml"), "--json", flag};
      return [=] { return run_seconds(checked(run, {}, status)); };
    };
    fmt::print("\nKernels that synchronise or race, with all checks, against the first OpenCL device\n");
    judge("look-back",
          ratio("look-back", timer("look-back", "--checks=all"), timer("look-back", "--on=opencl")), 4);
    for (const auto& [name, status] : {std::pair("last-group", 0), std::pair("racy", 1)})
      std::ignore = ratio(name, timer(name, "--checks=all", status), timer(name, "--on=opencl"));
    if (!cuda::has_nvrtc()) {
      fmt::print("\nCUDA kernels that synchronise: skipped, because NVRTC is not installed\n");
      return;
    }
    fmt::print("\nCUDA kernels that synchronise, with all checks, against --checks memory\n");
    const auto cost = [&](const std::string& name) {
      return ratio(name, timer(name, "--checks=all"), timer(name, "--checks=memory"));
    };
    judge("warp-reduce", cost("warp-reduce"), 4);
    for (const char* name : {"named-barriers", "grid-barrier", "async-copy"}) std::ignore = cost(name);
  }

  void cuda_twins() {
    if (!cuda::has_nvrtc()) {
      fmt::print("\nCUDA: skipped, because NVRTC is not installed\n");
      return;
    }
    for (const std::string checks : {"memory", "all"}) {
      fmt::print("\nCUDA against its OpenCL twin, both in the emulator with --checks {}\n", checks);
      double worst = 0;
      for (const char* name : {"histogram", "matmul", "reduce", "saxpy"}) {
        const auto seconds = [&](const char* folder) {
          const std::string file = project_file(fmt::format("tests/bench/{}/{}.toml", folder, name));
          return run_seconds(checked({kProgram, "run", file, "--json", "--checks", checks}));
        };
        worst =
            std::max(worst, ratio(name, [&] { return seconds("cuda"); }, [&] { return seconds("opencl"); }));
      }
      if (checks == "memory") judge("the worst ratio", worst, 2);
    }
  }

  /// The comparison with all its statistics, against comparing equal bytes and copying them to touched
  /// memory.
  void comparison() {
    fmt::print("\nTwo buffers of 256 MiB, against a memcmp and a copy\n");
    const ArrayType type{{Scalar::F32}, {8192, 8192}};
    Array expected{type, Bytes(type.bytes())};
    generate(Random{}, Scalar::F32, 0, expected.data);
    Array got = expected;
    Bytes copy = expected.data;
    const auto ours = [&] {
      const Stopwatch clock;
      compare(got, expected, default_device_tolerance(expected));
      return clock.seconds();
    };
    const auto theirs = [&] {
      const Stopwatch clock;
      if (std::memcmp(copy.data(), expected.data.data(), copy.size()) == 0)
        std::memcpy(copy.data(), expected.data.data(), copy.size());
      return clock.seconds();
    };
    double worst = ratio("equal", ours, theirs);
    for (const auto& [name, contents] :
         {std::pair<const char*, Contents>("all a little off", Random{.high = 1.000001}),
          {"half too far off", Random{.high = 1.00002}},
          {"all wrong", Random{.seed = 1}},
          {"all NaN", Fill{double{NAN}}}}) {
      generate(contents, Scalar::F32, 0, got.data);
      worst = std::max(worst, ratio(name, ours, theirs));
    }
    judge("the worst ratio", worst, 3);
  }

  void scale() {
    fmt::print("\nA vector add with all checks\n");
    constexpr double kMiB = 1 << 20;
    const auto add = [&](std::uint64_t size) {
      return checked(vector_add(size), {.folder = scratch_.path()});
    };
    for (const std::uint64_t size : {4'000'000, 40'000'000}) {
      const double buffers = 3.0 * sizeof(float) * static_cast<double>(size) / kMiB;
      const double peak = static_cast<double>(add(size).peak_bytes) / kMiB;
      fmt::print("  {} floats: {:.0f} MiB of buffers, {:.0f} MiB at the peak\n", size, buffers, peak);
      judge("peak over 4 times the buffers plus 150 MiB", peak / (4 * buffers + 150), 1);
    }
    judge("time for 10 times the size, over 10 times the time",
          ratio(
              "add", [&] { return run_seconds(add(40'000'000)); },
              [&] { return 10 * run_seconds(add(4'000'000)); }),
          1.5);
  }

  void debugger() {
    const std::string file = project_file("tests/bench/opencl/saxpy.toml");
    fmt::print(
        "\nFrom the debugger's start to work-item 4,000,000 of saxpy with no code cache, against a whole "
        "run\n");
    const ProcessOptions cold{{"KERNSCOPE_CACHE_DIR="}};
    std::vector<double> steps;
    for (const auto& [name, clause] :
         {std::pair("filter", "workitem 4000000"), {"condition", "if i == 4000000"}}) {
      std::vector<double> times;
      const Timer ours = [&] {
        const Stopwatch clock;
        Conversation prompt({"debug", file}, cold);
        prompt.send(fmt::format("break 4 {}\nrun\n", clause));
        prompt.read_through("Breakpoint 1, work-item 4000000");
        times.push_back(clock.seconds());
        time_steps(prompt, steps);
        return times.back();
      };
      std::ignore = ratio(name, ours, [&] { return checked({kProgram, "run", file}, cold).seconds; }, 3);
      judge("seconds", median(times), 1);
    }
    fmt::print("  {} steps either way: the median takes {:.2f} ms\n", steps.size(), 1e3 * median(steps));
    judge("milliseconds for the slowest", 1e3 * std::ranges::max(steps), 50);
  }

  void small_launches() {
    fmt::print(
        "\nA thousand small launches through the library, all checks on, against the first OpenCL device\n");
    for (const auto& [name, batch] : {std::pair("a wait after each", 1), {"one wait", 1000}}) {
      const Timer emulated = library_launches("emulator", batch);
      judge("against its own API", ratio(name, emulated, driver_launches(batch), 7), 1);
      judge("against the library on it", ratio(name, emulated, library_launches("opencl", batch), 3), 1);
    }
  }

  void stencil() {
    fmt::print(
        "\nA generated five-point stencil against a hand-written one, both on the first OpenCL device\n");
    const auto timer = [](const std::string& name) {
      return [file = project_file("tests/bench/" + name)] {
        return run_seconds(checked({kProgram, "run", file, "--json", "--on", "opencl"}));
      };
    };
    judge("generated", ratio("five-point", timer("stencil/five-point.toml"), timer("opencl/jacobi.toml"), 3),
          1.5);
  }

 private:
  static void time_steps(Conversation& prompt, std::vector<double>& times) {
    for (const char* command :
         {"reverse-step", "step", "step", "reverse-next", "next group", "step", "reverse-step group"}) {
      const Stopwatch clock;
      prompt.send(fmt::format("{}\nprint 1\n", command));
      prompt.read_through("\n1 = 1\n");
      times.push_back(clock.seconds());
    }
  }

  static Command vector_add(std::uint64_t size) {
    const auto buffer = [&](const char* name, const char* contents) {
      return fmt::format("--arg={}=float[{}]{}", name, size, contents);
    };
    return {kProgram,
            "run",
            "add.cl",
            "--json",
            "--global",
            std::to_string(size),
            buffer("c", ""),
            buffer("a", ":fill=1"),
            buffer("b", ":fill=2")};
  }

  /// Makes Oclgrind the only OpenCL platform.
  std::vector<std::string> oclgrind_environment(bool races, bool uninit) {
    scratch_.write("vendors/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n");

    return {"OCL_ICD_VENDORS=" + scratch_.path("vendors"), fmt::format("OCLGRIND_DATA_RACES={:d}", races),
            fmt::format("OCLGRIND_UNINITIALIZED={:d}", uninit)};
  }

  [[nodiscard]] double ratio(const std::string& name, const Timer& ours, const Timer& theirs,
                             int more = 1) const {
    std::vector<double> our_times;
    std::vector<double> their_times;
    for (int run = 0; run < runs_ * more; ++run) {
      our_times.push_back(ours());
      their_times.push_back(theirs());
    }
    const double result = median(our_times) / median(their_times);
    fmt::print("  {:18} {:9.2f} ms {:10.2f} ms {:9.4f}\n", name, 1e3 * median(our_times),
               1e3 * median(their_times), result);
    std::fflush(stdout);
    return result;
  }

  void judge(const std::string& what, double ratio, double target) {
    fmt::print("  {}: {:.4f}, target at most {}: {}\n", what, ratio, target,
               ratio <= target ? "met" : "MISSED");
    met_all_ &= ratio <= target;
  }

  int runs_;
  bool met_all_ = true;
  Scratch scratch_;
};

int run(int argc, char** argv) {
  const std::vector<std::pair<std::string, std::function<void(Bench&)>>> parts{
      {"start-up", &Bench::start_up},
      {"first-run", &Bench::first_runs},
      {"fault", &Bench::repeated_fault},
      {"pocl", [](Bench& bench) { bench.kernels("memory", false, 0.3); }},
      {"oclgrind", [](Bench& bench) { bench.kernels("memory", true, 0.01); }},
      {"pocl-all", [](Bench& bench) { bench.kernels("all", false, 0.5); }},
      {"oclgrind-all", [](Bench& bench) { bench.kernels("all", true, 0.002); }},
      {"shapes", [](Bench& bench) { bench.kernels("memory", false, 0.3, "shapes"); }},
      {"shapes-all", [](Bench& bench) { bench.kernels("all", false, 0.5, "shapes"); }},
      {"threads", &Bench::threads},
      {"races", &Bench::races},
      {"scale", &Bench::scale},
      {"cuda", &Bench::cuda_twins},
      {"warps", &Bench::warps},
      {"compare", &Bench::comparison},
      {"debugger", &Bench::debugger},
      {"launch", &Bench::small_launches},
      {"stencil", &Bench::stencil},
  };
  CLI::App app("Times Kernscope beside PoCL and Oclgrind. Exits with 1 if a target is missed.");
  int runs = 3;
  std::vector<std::string> chosen;
  app.add_option("--runs", runs, "Runs of each side")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("parts", chosen, "Default: all")->check(CLI::IsMember(parts));
  CLI11_PARSE(app, argc, argv);
  Bench bench(runs);
  for (const auto& [name, part] : parts) {
    if (chosen.empty() || std::ranges::count(chosen, name) != 0) part(bench);
  }
  return bench.met_all() ? 0 : 1;
}

}  // namespace
}  // namespace kernscope::core::test

int main(int argc, char** argv) {
  try {
    return kernscope::core::test::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  }
}
