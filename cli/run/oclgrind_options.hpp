#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "model/limits/limits.hpp"

namespace kernscope::core::cli {

struct RunOptions;

struct OclgrindFlag {
  std::string_view name;
  std::string_view short_form;
  bool has_value = false;
  std::string_view instead;  ///< Advice, if we lack the feature or only some commands have it.
};

std::span<const OclgrindFlag> oclgrind_flags();

/// Oclgrind's flags, and the variables that stand for them. Only docs/oclgrind.md lists them.
struct OclgrindOptions {
  /// Turns them into our own options. Throws InputError for a flag whose feature we lack; `served` names
  /// those that only the calling command has.
  void apply(RunOptions& options, const std::vector<std::string>& served = {}) const;

  [[nodiscard]] bool is_set(const std::string& name) const { return value_of(name) == "1"; }
  /// From the flag, or else its variable; empty if there is neither.
  [[nodiscard]] std::string value_of(const std::string& name) const;
  /// Throws InputError if it is not a positive number.
  [[nodiscard]] std::uint64_t number_or(const std::string& name, std::uint64_t otherwise) const;
  [[nodiscard]] bool has_limits() const;
  [[nodiscard]] DeviceLimits limited(DeviceLimits limits) const;

  std::map<std::string, std::string> given;
  bool reads_variables = false;  ///< Only a command that takes the flags does.
};

}  // namespace kernscope::core::cli
