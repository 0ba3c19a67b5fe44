#include "model/attempt.hpp"

#include "model/exhaustion.hpp"
#include "model/stopwatch.hpp"

namespace kernscope {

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
    report.failures.push_back(
        {{}, std::string(is_exhaustion(error) ? kNoMemory : error.what()), "", Verdict::BackendFailed});
  }
  report.seconds = clock.seconds();
  return report;
}

}  // namespace kernscope
