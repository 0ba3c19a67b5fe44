#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/output/reporter.hpp"
#include "model/backend/event_log.hpp"

namespace kernscope::core::cli {

/// The options of a command that takes many files.
struct BatchOptions {
  std::vector<std::string> paths;
  unsigned jobs = 1;
  std::string shard = "1/1";
};

struct Job {
  std::string file;
  std::filesystem::path subfolder;  ///< For what it saves; empty if it is the command's only file.
  unsigned peers = 1;               ///< How many run at once, itself included.
};

/// The process's one log, which becomes the timeline of its job's report.
EventLog& event_log();

using JobWork = std::function<void(const Job&, Report&)>;

/// Does `job_work` for each file, and reports in their order. Several files get a process each, so that even
/// a crash takes only its own. `prepare` runs first, and may change `output`; its failure ends the command.
Verdict run_batch(const BatchOptions& options, const OutputOptions& output,
                  const std::function<void()>& prepare, const JobWork& job_work);

}  // namespace kernscope::core::cli
