#include "model/report/attempt.hpp"

#include "model/support/exhaustion.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core {

Failure exhaustion_failure() { return {{}, std::string(kNoMemory), "", Verdict::BackendFailed}; }

Report attempt(const std::string& file, const std::function<void(Report&)>& work) {
  const Stopwatch clock;
  Report report{.file = file};
  try {
    work(report);
  } catch (const CompileError& error) {
    report.failures.push_back({{}, error.what(), error.log()});
  } catch (const InputError& error) {
    report.failures.push_back({error.where(), error.what()});
  } catch (const std::exception& error) {
    report.failures.push_back(is_exhaustion(error) ? exhaustion_failure()
                                                   : Failure{{}, error.what(), "", Verdict::BackendFailed});
  }
  report.seconds = clock.seconds();
  return report;
}

}  // namespace kernscope::core
