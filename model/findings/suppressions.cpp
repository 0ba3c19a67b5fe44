#include "model/findings/suppressions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/language.hpp"
#include "model/support/text.hpp"
#include "model/toml/toml_value.hpp"

namespace kernscope::core {
namespace {

/// A run with one of these did not finish, and must not pass for clean.
bool ends_the_run(FindingKind kind) { return kind == FindingKind::Hang || kind == FindingKind::Limit; }

/// Whether the last components of `file` are `tail`.
bool ends_with(const std::string& file, const std::filesystem::path& tail) {
  const std::string whole = std::filesystem::absolute(file).lexically_normal();
  return whole == tail || whole.ends_with("/" + tail.string());
}

/// Whether the line has "kernscope: ignore A, B" with `kind` among the names.
bool has_ignore_comment(std::string_view line, Language language, FindingKind kind) {
  std::size_t comment = std::min(line.find("//"), line.find("/*"));
  if (language == Language::Stencil) comment = line.find('#');
  if (language == Language::AmdIl) comment = line.find(';');
  constexpr std::string_view kTag = "kernscope:";
  const std::size_t tag = line.find(kTag, comment);
  if (tag == std::string_view::npos) return false;
  std::string words(line.substr(tag + kTag.size()));
  std::ranges::replace_if(
      words, [](char letter) { return letter != '-' && (letter < 'a' || letter > 'z'); }, ' ');
  std::vector<std::string> names = split(words, ' ');
  std::erase(names, "");
  // The list ends at the first word that is no kind, so a reason may follow it.
  if (names.empty() || names.front() != "ignore") return false;
  const auto end = std::find_if_not(names.begin() + 1, names.end(),
                                    [](const std::string& name) { return find_kind(name).has_value(); });
  return std::find(names.begin(), end, name_of(kind)) != end;
}

}  // namespace

void Suppressions::read(const std::filesystem::path& path) {
  const TomlValue root = TomlValue::read(path);
  root.check_format(kSuppressionsFormat);
  root.allow_only({"format", "suppress"});
  for (const TomlValue& table : root.tables_of("suppress")) {
    table.allow_only({"kind", "kernel", "file", "line", "reason"});
    Rule rule;
    if (const auto kind = table.find("kind")) {
      rule.kind = find_kind(kind->text());
      if (!rule.kind) kind->fail(unknown_name("kind", kind->text(), kind_names()));
      if (ends_the_run(*rule.kind))
        kind->fail(fmt::format("'{}' cannot be silenced, because it ends the run", kind->text()));
    }
    if (const auto kernel = table.find("kernel")) rule.kernel = kernel->text();
    if (const auto file = table.find("file"))
      rule.file = std::filesystem::path(file->text()).lexically_normal();
    if (rule.file && rule.file->begin() != rule.file->end() && *rule.file->begin() == "..") {
      rule.file = (std::filesystem::absolute(path).parent_path() / *rule.file).lexically_normal();
    }
    if (const auto line = table.find("line")) rule.line = line->count();
    if (!rule.kind && !rule.kernel && !rule.file && !rule.line) {
      table.fail("this rule would silence everything; give it a kind, kernel, file or line");
    }
    rules_.push_back(std::move(rule));
  }
}

bool Suppressions::silences_at(const Finding& finding, const SourceLocation& where) {
  if (where.file.empty()) return false;
  const auto matches = [&](const Rule& rule) {
    return rule.kind.value_or(finding.kind) == finding.kind &&
           rule.kernel.value_or(finding.kernel) == finding.kernel &&
           rule.line.value_or(where.line) == where.line && (!rule.file || ends_with(where.file, *rule.file));
  };
  return std::ranges::any_of(rules_, matches) ||
         has_ignore_comment(sources_.line_at(where), language_of(where.file), finding.kind);
}

bool Suppressions::silences(const Finding& finding) {
  return !ends_the_run(finding.kind) &&
         (silences_at(finding, finding.where) || silences_at(finding, finding.partner));
}

}  // namespace kernscope::core
