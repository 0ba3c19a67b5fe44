#include "cli/run/oclgrind_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "cli/run/run_options.hpp"

namespace kernscope::core::cli {
namespace {

constexpr auto kFlags = std::to_array<OclgrindFlag>({
    {"data-races"},
    {"uniform-writes"},
    {"uninitialized"},
    {"check-api"},
    {"disable-pch"},
    {"pch-dir", "", true},
    {"build-options", "", true},
    {"global-mem-size", "", true},
    {"constant-mem-size", "", true},
    {"local-mem-size", "", true},
    {"max-wgsize", "", true},
    {"compute-units", "", true},
    {"num-threads", "", true},
    {"max-errors", "", true},
    {"interactive", "-i,", false, "use 'kernscope debug'"},
    {"log", "", true, "use --report, or redirect the output"},
    {"quick", "-q,", false, "all groups always run; --checks memory is the fastest"},
    {"dump-spir", "", false, "'kernscope exec --capture' saves a program's sources"},
    {"global-mem", "-g,", false, "--out saves the buffers"},
    {"plugins", "", true, "its plugins need its own classes"},
});

std::string variable_for(std::string_view name) {
  std::string variable = "OCLGRIND_";
  for (const char letter : name) variable += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return variable;
}

}  // namespace

std::span<const OclgrindFlag> oclgrind_flags() { return kFlags; }

std::string OclgrindOptions::value_of(const std::string& name) const {
  if (const auto found = given.find(name); found != given.end()) return found->second;
  const char* variable = reads_variables ? std::getenv(variable_for(name).c_str()) : nullptr;
  return variable != nullptr ? variable : "";
}

std::uint64_t OclgrindOptions::number_or(const std::string& name, std::uint64_t otherwise) const {
  const std::string text = value_of(name);
  if (text.empty()) return otherwise;
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || (number == 0 && name != "max-errors")) {
    throw InputError(fmt::format("{} needs a whole number from 1 to {}, not '{}'",
                                 given.contains(name) ? "--" + name : variable_for(name), UINT32_MAX, text));
  }
  return number;
}

void OclgrindOptions::apply(RunOptions& options, const std::vector<std::string>& served) const {
  for (const OclgrindFlag& flag : kFlags) {
    const std::string name(flag.name);
    const bool is_asked = flag.has_value ? !value_of(name).empty() : is_set(name);
    if (is_asked && !flag.instead.empty() && std::ranges::count(served, name) == 0) {
      throw InputError(fmt::format("Oclgrind's {} is not supported here; {}",
                                   given.contains(name) ? "--" + name : variable_for(name), flag.instead));
    }
  }
  if (is_set("data-races") || is_set("uniform-writes")) options.checks += ",races";
  if (is_set("uninitialized")) options.checks += ",uninit";
  options.counts_operations |= is_set("inst-counts");
  constexpr std::uint64_t kMostThreads = 1024;
  if (options.threads == 0) options.threads = std::min(number_or("num-threads", 0), kMostThreads);
  options.output.most_findings = number_or("max-errors", options.output.most_findings);
}

bool OclgrindOptions::has_limits() const { return limited({}) != DeviceLimits{}; }

DeviceLimits OclgrindOptions::limited(DeviceLimits limits) const {
  limits.buffer_bytes = number_or("global-mem-size", limits.buffer_bytes);
  limits.constant_bytes = number_or("constant-mem-size", limits.constant_bytes);
  limits.local_bytes = number_or("local-mem-size", limits.local_bytes);
  limits.max_group_size = number_or("max-wgsize", limits.max_group_size);
  return limits;
}

}  // namespace kernscope::core::cli
