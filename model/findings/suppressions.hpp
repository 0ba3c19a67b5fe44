#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/findings/finding.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core {

inline constexpr int kSuppressionsFormat = 1;

/// Decides which findings the user has silenced, by a rule in a file or by a `kernscope: ignore KIND`
/// comment. For a race, either access's line counts.
class Suppressions {
 public:
  /// Adds the rules of a suppressions file. Throws InputError with the place of a mistake.
  void read(const std::filesystem::path& path);

  /// Comments are looked for in this text, in place of the file.
  void add_source(const std::string& file, std::string_view text) { sources_.add(file, text); }

  bool silences(const Finding& finding);

 private:
  /// A field that is left out matches anything.
  struct Rule {
    std::optional<FindingKind> kind;
    std::optional<std::string> kernel;
    std::optional<std::filesystem::path> file;
    std::optional<std::uint64_t> line;
  };

  bool silences_at(const Finding& finding, const SourceLocation& where);

  std::vector<Rule> rules_;
  SourceLines sources_;
};

}  // namespace kernscope::core
