#include "model/findings/finding_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kMagenta = "1;35";
constexpr std::string_view kCyan = "1;36";

/// Longer lines, as in generated code, are cut to this many bytes on each side of the caret.
constexpr std::size_t kContext = 120;

std::string_view style_of(std::string_view label) {
  if (label == "error") return kRed;
  return label == "warning" ? kMagenta : kCyan;
}

std::string place_of(const SourceLocation& where) {
  if (where.file.empty()) return "kernscope";
  if (where.line == 0) return where.file;
  if (where.column == 0) return fmt::format("{}:{}", where.file, where.line);
  return fmt::format("{}:{}:{}", where.file, where.line, where.column);
}

}  // namespace

std::string describe(const Writer& writer) {
  return fmt::format("{} {} in {} {} of kernel '{}'", writer.thread ? "thread" : "work-item",
                     format_id(writer.thread.value_or(writer.work_item)), writer.thread ? "block" : "group",
                     format_id(writer.group), writer.kernel);
}

std::string describe_culprits(const Finding& finding) {
  if (!finding.work_item || !finding.group) return "";
  const std::string_view item = finding.thread ? "thread" : "work-item";
  std::string text =
      describe({finding.where, finding.kernel, *finding.work_item, *finding.group, finding.thread});
  if (finding.work_items > 1) text = fmt::format("first by {}; {}", text, counted(finding.work_items, item));
  if (finding.work_items <= 1) text.insert(0, "by ");
  if (finding.count > std::max<std::uint64_t>(finding.work_items, 1)) {
    text += fmt::format(", {} times", finding.count);
  }
  return finding.count > 1 ? text + " in all" : text;
}

std::string format_id(const Size3& id) {
  if (id[2] != 0) return fmt::format("({}, {}, {})", id[0], id[1], id[2]);
  return id[1] != 0 ? fmt::format("({}, {})", id[0], id[1]) : std::to_string(id[0]);
}

std::optional<std::string> EarlyNotices::line_for(const Finding& finding) {
  if (!given_.emplace(finding.where, finding.kind).second) return std::nullopt;
  return fmt::format("found so far, at {}: {} [{}]", place_of(finding.where), finding.message,
                     name_of(finding.kind));
}

void SourceLines::add(const std::string& file, std::string_view text) { files_[file] = split(text, '\n'); }

std::string_view SourceLines::line_at(const SourceLocation& where) {
  const auto [entry, is_new] = files_.try_emplace(where.file);
  std::vector<std::string>& lines = entry->second;
  if (std::error_code ignored; is_new && std::filesystem::is_regular_file(where.file, ignored)) {
    try {
      lines = split(read_text(where.file), '\n');
    } catch (const InputError&) {
      return {};
    }
  }
  if (where.line == 0 || where.line > lines.size()) return {};
  std::string_view line = lines[where.line - 1];
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

unsigned SourceLines::column_in(ColumnUnit unit, const SourceLocation& where) {
  unsigned column = std::max(where.column, 1U);
  for (const unsigned char byte : line_at(where).substr(0, column - 1)) {
    if ((byte & 0xc0) == 0x80) --column;
    if (byte >= 0xf0 && unit == ColumnUnit::Utf16) ++column;
  }
  return column;
}

std::size_t SourceLines::count(const std::string& file) {
  line_at({file});
  const std::vector<std::string>& lines = files_[file];
  return lines.size() - (!lines.empty() && lines.back().empty() ? 1 : 0);
}

std::string DiagnosticWriter::paint(std::string_view style, std::string_view text) const {
  return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, printable(text)) : printable(text);
}

std::string DiagnosticWriter::excerpt(const SourceLocation& where) {
  const std::string_view line = sources_.line_at(where);
  if (line.empty()) return "";
  const std::size_t caret = std::min<std::size_t>(std::max(where.column, 1U) - 1, line.size());
  const std::size_t start = caret > kContext ? caret - kContext : 0;
  std::string text = fmt::format("{:5} | {}\n", where.line, printable(line.substr(start, 2 * kContext)));
  if (where.column == 0) return text;
  std::string indent;
  for (const char byte : printable(line.substr(start, caret - start))) {
    const bool continues_character = (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
    if (!continues_character) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}      | {}{}\n", text, indent, paint(kGreen, "^"));
}

std::string DiagnosticWriter::entry(const SourceLocation& where, std::string_view label,
                                    std::string_view message) {
  const std::string place = where.file.empty() && label == "note" ? " " : paint(kBold, place_of(where) + ":");
  return fmt::format("{} {} {}\n{}", place, paint(style_of(label), fmt::format("{}:", label)),
                     label == "note" ? printable(message) : paint(kBold, message), excerpt(where));
}

std::string DiagnosticWriter::format(const Finding& finding) {
  std::string text = entry(finding.where, name_of(finding.severity),
                           fmt::format("{} [{}]", finding.message, name_of(finding.kind)));
  if (const std::string by = describe_culprits(finding); !by.empty()) text += entry({}, "note", by);
  for (const Note& note : finding.related) text += entry(note.where, "note", note.message);
  return text;
}

std::string DiagnosticWriter::format_error(const SourceLocation& where, std::string_view message) {
  return entry(where, "error", message);
}

}  // namespace kernscope::core
