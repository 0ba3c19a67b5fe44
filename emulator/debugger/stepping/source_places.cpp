#include "emulator/debugger/stepping/source_places.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "model/support/text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

std::string without_template_arguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char letter : name) {
    const bool opens = letter == '<' && !bare.ends_with("operator") && !bare.ends_with("operator<");
    if (opens) ++depth;
    if (depth == 0) bare += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return bare;
}

bool ends_as(std::string full, std::string name) {
  std::erase(full, ' ');
  std::erase(name, ' ');
  return full == name || full.ends_with("::" + name);
}

std::string find_file(const SourceMap& source, const std::string& name) {
  const std::vector<std::string> files = files_in(source);
  std::vector<std::string> similar;
  for (const std::string& file : files) {
    if (std::error_code ignored; file == name || std::filesystem::equivalent(file, name, ignored))
      return file;
    if (file.ends_with('/' + name)) similar.push_back(file);
  }
  if (similar.empty()) throw InputError(unknown_name("source file", name, files));
  if (similar.size() > 1) throw InputError(fmt::format("'{}' could be {}", name, listed(similar)));
  return similar.front();
}

}  // namespace

bool is_function_called(std::string_view function, std::string_view name) {
  return ends_as(std::string(function), std::string(name)) ||
         ends_as(without_template_arguments(function), std::string(name));
}

std::vector<std::string> functions_in(const SourceMap& source) {
  std::set<std::string> names;
  for (const auto& [where, line] : source.lines) names.insert(line.functions.begin(), line.functions.end());
  return {names.begin(), names.end()};
}

std::vector<std::string> files_in(const SourceMap& source) {
  std::vector<std::string> files;
  for (const auto& [where, line] : source.lines) {
    if (files.empty() || files.back() != where.file) files.push_back(where.file);
  }
  return files;
}

SourceLocation find_line(const SourceMap& source, const SourceLocation& where) {
  const std::string file = find_file(source, where.file);
  const auto found = source.lines.lower_bound({file, where.line});
  if (where.line == 0 || found == source.lines.end() || found->first.file != file)
    throw InputError(fmt::format("{} has no code at line {} or after it", file, where.line));
  return found->first;
}

SourceLocation find_function(const SourceMap& source, const std::string& name) {
  for (const auto& [where, line] : source.lines) {
    for (const std::string& function : line.functions) {
      if (is_function_called(function, name)) return where;
    }
  }
  throw InputError(unknown_name("function", name, functions_in(source)));
}

}  // namespace kernscope::core::emulator::debug
