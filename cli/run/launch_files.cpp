#include "cli/run/launch_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "cli/run/run_options.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/source/included_files.hpp"
#include "model/support/files.hpp"
#include "model/support/output_guard.hpp"

namespace kernscope::core::cli {
namespace {

void search(const fs::path& folder, std::vector<fs::path>& found) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code ignored;
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_directory(ignored)) {
      if (!entry.is_symlink(ignored)) search(entry.path(), found);
    } else if (extension_of(entry.path()) == ".toml" && may_be_launch_file(entry.path())) {
      found.push_back(entry.path());
    }
  }
  if (error) throw InputError(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()));
}

fs::path full_path(const fs::path& path) {
  std::error_code ignored;
  return fs::absolute(path, ignored).lexically_normal();
}

/// 0 if it is no number.
std::size_t number_in(std::string_view text) {
  std::size_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

}  // namespace

std::vector<std::string> find_launch_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    std::vector<fs::path> found;
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      search(path, found);
      if (found.empty()) throw InputError(fmt::format("the folder {} has no launch file", path));
      std::ranges::sort(found);
    } else {
      found.emplace_back(path);
    }
    for (const fs::path& file : found) {
      if (seen.insert(full_path(file)).second) files.push_back(file);
    }
  }
  return files;
}

std::vector<std::string> shard_of(const std::vector<std::string>& files, const std::string& shard) {
  const std::vector<std::string> parts = split(shard, '/');
  const std::size_t index = parts.size() == 2 ? number_in(parts[0]) : 0;
  const std::size_t count = parts.size() == 2 ? number_in(parts[1]) : 0;
  if (index == 0 || index > count)
    throw InputError(fmt::format("--shard needs I/N with I from 1 to N, such as 2/4, not '{}'", shard));
  std::vector<std::string> chosen;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i % count == index - 1) chosen.push_back(files[i]);
  }
  return chosen;
}

fs::path short_name(const std::string& file, const std::vector<std::string>& files) {
  fs::path common = full_path(file).parent_path();
  for (const std::string& other : files) {
    const fs::path path = full_path(other);
    while (common.has_relative_path() && std::ranges::mismatch(common, path).in1 != common.end())
      common = common.parent_path();
  }
  return full_path(file).lexically_relative(common).replace_extension();
}

LaunchPlan read_plan_for(const std::string& command, const std::string& file) {
  if (is_kernel_source(file))
    throw InputError(fmt::format("{} takes launch files; write one with 'kernscope init {}'", command, file));
  return read_launch_file(file);
}

void check_outputs(const OutputOptions& output, const std::vector<std::string>& files, bool is_alone) {
  std::ranges::for_each(files, note_input);
  const auto exists = [](const std::string& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) || fs::is_directory(path, ignored);
  };
  const bool may_replace =
      std::ranges::any_of(std::array{output.junit_file, output.sarif_file, output.report_file,
                                     output.trace_file, output.buffer_folder},
                          exists);
  // Each file is read by a process of its own, and perhaps after another has written its results.
  for (const std::string& file : files) {
    if (may_replace && !is_alone && exists(file))
      attempt(file, [&](Report&) { included_files(read_plan(file, {}).source); });
  }
  output.check_files();
}

}  // namespace kernscope::core::cli
