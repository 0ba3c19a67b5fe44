#pragma once

#include <cstdio>
#include <memory>
#include <set>

#include "model/findings/finding_text.hpp"
#include "model/report/exec_folder.hpp"

namespace kernscope::core::cli {

/// Merges what a program's processes report, and shows each finding when it first comes.
class Collector {
 public:
  /// Writes to the file, or without one to standard error. Throws InputError if it cannot be opened.
  Collector(const std::string& log_file, std::uint64_t most_shown);

  void add(const ExecRecord& record);
  void add(const Finding& finding);
  void add(const Failure& failure);
  /// A line of our own among the program's.
  void say(const std::string& text) const;
  void summarise() const;

  [[nodiscard]] const Report& report() const { return report_; }

 private:
  void write(const std::string& text) const;
  void note(const SavedLaunch& saved);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_;
  std::uint64_t most_shown_;
  SourceLines sources_;
  Report report_;
  std::set<std::string> captures_;
  std::map<std::string, std::uint64_t> obstacles_;  ///< How many launches each has kept from being saved.
};

}  // namespace kernscope::core::cli
