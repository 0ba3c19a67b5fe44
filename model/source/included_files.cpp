#include "model/source/included_files.hpp"

#include <algorithm>
#include <map>

#include "model/source/build_options.hpp"
#include "model/source/cpp_tokens.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/files.hpp"

namespace kernscope::core {
namespace {

IncludedFile read_included(const fs::path& path, const fs::path& found_as) {
  const std::string bytes = read_bytes(found_as);
  // A macro may name a file that is no header, and no text.
  const std::string text = decoded_or_same(bytes);
  return {path, text, text == bytes};
}

class Search {
 public:
  Search(const ProgramSource& source, NameFinder names_in) : held_(source.files), names_in_(names_in) {}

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
    for (const std::string& name : names_in_(text)) look_for(name, folder);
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
  NameFinder names_in_;
  std::vector<fs::path> folders_;
  std::map<fs::path, std::size_t> indices_;
  std::vector<IncludedFile> files_;
};

}  // namespace

std::vector<std::string> names_in_directives(const std::string& text) {
  const std::vector<CppToken> tokens = lex_cpp(text);
  std::vector<std::string> names;
  unsigned wanted = 0;
  const char* bracket = nullptr;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const auto& [spelling, is_word, is_literal, directive] = tokens[i];
    if (directive != wanted && tokens[i - 1] == "#" &&
        (spelling.starts_with("include") || spelling == "define")) {
      wanted = directive;
      bracket = nullptr;
    }
    if (directive == 0 || directive != wanted) continue;
    if (is_literal && spelling.starts_with('"')) names.emplace_back(spelling.substr(1, spelling.size() - 2));
    if (spelling == ">" && bracket != nullptr) names.emplace_back(bracket + 1, spelling.data());
    if (spelling == "<") bracket = spelling.data();
  }
  return names;
}

std::vector<IncludedFile> included_files(const ProgramSource& source, NameFinder names_in) {
  if (language_of(source.path) == Language::Ptx) return {};
  std::vector<IncludedFile> files = Search(source, names_in).run(source);
  for (const ProgramSource& other : source.linked)
    std::ranges::move(Search(other, names_in).run(other), std::back_inserter(files));
  return files;
}

}  // namespace kernscope::core
