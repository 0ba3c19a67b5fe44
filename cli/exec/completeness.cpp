#include "cli/exec/completeness.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>

#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

/// Empty if the program, and every process of it that was seen, ran to its end.
std::string describe_cut(const ExecCounters& counters, const Ending& ending) {
  std::vector<std::string> running;
  for (const RunningLaunch& launch : counters.running) {
    if (const std::uint64_t number = launch.number; number != 0)
      running.push_back(fmt::format("launch {} of kernel '{:.{}}'", number, launch.kernel.data(),
                                    launch.kernel.size() - 1));
  }
  std::string moment =
      counters.launches == 0 ? "before any launch" : fmt::format("after launch {}", counters.launches.load());
  if (!running.empty()) moment = "during " + listed(running);
  if (WIFSIGNALED(ending.status))
    return fmt::format("the program ended with {}, {}", describe_ending(ending.status), moment);
  if (ending.interrupt != 0)
    return fmt::format("the program was stopped by {}, and ended {}",
                       describe_ending(W_EXITCODE(0, ending.interrupt)), moment);
  return running.empty() ? "" : "a process of the program ended, or was left behind, " + moment;
}

}  // namespace

std::vector<Failure> gaps_in(const ExecFolder& folder, const Ending& ending, const Report& report) {
  if (const std::string cut = describe_cut(folder.counters(), ending); !cut.empty())
    return {{{}, cut + "; the check is incomplete", "", Verdict::BackendFailed}};
  if (!folder.counters().was_reached) {
    return {
        {{},
         "nothing was checked, because the program never reached Kernscope; it must use OpenCL through "
         "an ICD loader, or CUDA through the shared libraries, and keep the environment that it is given"}};
  }
  const auto launched = mapped(report.launches, &LaunchSummary::kernel);
  std::vector<Failure> gaps;
  for (const std::string& name : folder.settings().kernels) {
    if (std::ranges::count(launched, name) == 0)
      gaps.push_back(
          {{},
           fmt::format("nothing was checked for --kernel: the program launched no kernel called '{}'{}", name,
                       launched.empty() ? "" : ", only " + listed(launched))});
  }
  return gaps;
}

}  // namespace kernscope::core::cli
