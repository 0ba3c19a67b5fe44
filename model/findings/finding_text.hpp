#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/findings/finding.hpp"

namespace kernscope::core {

/// "(3, 1)"; trailing zeros are left out, so a 1-D id is just "3".
std::string format_id(const Size3& id);

/// "work-item 5 in group 0 of kernel 'k'"
std::string describe(const Writer& writer);
/// To whom the fault happened, and how often; empty if it concerns a whole launch.
std::string describe_culprits(const Finding& finding);

/// Lines for findings that are known well before they can be reported in full.
class EarlyNotices {
 public:
  /// Nothing if there has been one of its kind at its place.
  std::optional<std::string> line_for(const Finding& finding);

 private:
  std::set<std::pair<SourceLocation, FindingKind>> given_;
};

enum class ColumnUnit : std::uint8_t { CodePoints, Utf16 };

/// Reads each source file once.
class SourceLines {
 public:
  /// For a source that is not in a file, or not as it is there now.
  void add(const std::string& file, std::string_view text);
  /// Empty if the file or the line does not exist.
  std::string_view line_at(const SourceLocation& where);
  /// Our own columns count bytes.
  unsigned column_in(ColumnUnit unit, const SourceLocation& where);
  /// Its lines; 0 if it cannot be read.
  std::size_t count(const std::string& file);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

/// Writes findings and errors as a compiler would: place, severity, message, the source line and a caret.
class DiagnosticWriter {
 public:
  explicit DiagnosticWriter(bool colour, SourceLines sources = {})
      : colour_(colour), sources_(std::move(sources)) {}

  std::string format(const Finding& finding);
  std::string format_error(const SourceLocation& where, std::string_view message);

 private:
  std::string entry(const SourceLocation& where, std::string_view label, std::string_view message);
  std::string excerpt(const SourceLocation& where);
  [[nodiscard]] std::string paint(std::string_view style, std::string_view text) const;

  bool colour_;
  SourceLines sources_;
};

}  // namespace kernscope::core
