#include "model/source/included_files.hpp"

#include <algorithm>
#include <map>

#include "model/source/build_options.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/files.hpp"
#include "model/support/language.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

namespace fs = std::filesystem;

/// What stands between quotes or angle brackets.
std::vector<std::string> names_in(std::string_view line) {
  std::vector<std::string> names;
  for (std::size_t start = line.find_first_of("\"<"); start != std::string_view::npos;) {
    const std::size_t end = line.find(line[start] == '<' ? '>' : '"', start + 1);
    if (end == std::string_view::npos) break;
    names.emplace_back(line.substr(start + 1, end - start - 1));
    start = line.find_first_of("\"<", end + 1);
  }
  return names;
}

bool may_name_a_file(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#')) return false;
  line = trimmed(line.substr(1));
  return line.starts_with("include") || line.starts_with("define");
}

IncludedFile read_included(const fs::path& path, const fs::path& found_as) {
  const std::string bytes = read_bytes(found_as);
  // A macro may name a file that is no header, and no text.
  const std::string text = decode(bytes).value_or(DecodedText{bytes}).text;
  return {path, text, text == bytes};
}

class Search {
 public:
  explicit Search(const ProgramSource& source) : held_(source.files) {}

  std::vector<IncludedFile> run(const ProgramSource& source) && {
    constexpr std::string_view kForced = "--pre-include=";
    const auto options =
        api_of(source.path) == Api::Cuda ? nvrtc_options(source) : opencl_build_options(source);
    for (const std::string& option : options) {
      if (option.starts_with("-I")) folders_.emplace_back(option.substr(2));
    }
    folders_.push_back(source.path.parent_path());
    for (const std::string& option : options) {
      if (option.starts_with(kForced)) look_for(option.substr(kForced.size()), source.folder);
      if (option.starts_with("-D")) scan("#define " + option, source.path.parent_path());
    }
    scan(source.text, source.path.parent_path());
    for (std::size_t next = 0; next < files_.size();) {
      const IncludedFile file = files_[next++];
      scan(file.text, file.path.parent_path());
    }
    return std::move(files_);
  }

 private:
  void scan(const std::string& text, const fs::path& folder) {
    for (const std::string& line : split(text, '\n')) {
      if (!may_name_a_file(line)) continue;
      for (const std::string& name : names_in(line)) look_for(name, folder);
    }
  }

  /// Takes every match, since which comes first depends on the brackets.
  void look_for(const std::string& name, const fs::path& beside) {
    take(beside, name);
    for (const fs::path& folder : folders_) take(folder, name);
  }

  void take(const fs::path& folder, const std::string& name) {
    const fs::path candidate = folder / name;
    std::error_code error;
    const fs::path path = fs::absolute(candidate, error).lexically_normal();
    const auto held = held_.find(path.string());
    if (held == held_.end() && !fs::is_regular_file(candidate, error)) return;
    if (cuda::is_system_header(path.string())) return;
    const auto [index, is_new] = indices_.try_emplace(path, files_.size());
    if (is_new)
      files_.push_back(held != held_.end() ? IncludedFile{path, held->second, false}
                                           : read_included(path, candidate));
    files_[index->second].names.push_back(name);
  }

  const std::map<std::string, std::string>& held_;
  std::vector<fs::path> folders_;
  std::map<fs::path, std::size_t> indices_;
  std::vector<IncludedFile> files_;
};

}  // namespace

std::vector<IncludedFile> included_files(const ProgramSource& source) {
  if (language_of(source.path) == Language::Ptx) return {};
  std::vector<IncludedFile> files = Search(source).run(source);
  for (const ProgramSource& other : source.linked)
    std::ranges::move(Search(other).run(other), std::back_inserter(files));
  return files;
}

}  // namespace kernscope::core
