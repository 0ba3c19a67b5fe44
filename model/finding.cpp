#include "model/finding.hpp"

#include <algorithm>
#include <array>

namespace kernscope {
namespace {

// In the order of the enumeration.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"out-of-bounds", "invalid-pointer", "misaligned", "access-violation", "division-by-zero", "trap",
     "barrier-divergence", "collective-misuse", "hang", "data-race", "uninitialized", "non-finite", "limit",
     "mismatch", "argument-type", "api-misuse", "leak"});
static_assert(kKindNames.size() == static_cast<std::size_t>(FindingKind::Leak) + 1);

bool repeats(const Finding& earlier, const Finding& later) {
  // Findings about a launch as a whole share its line, so only their text tells them apart.
  return earlier.kind == later.kind && earlier.where == later.where &&
         (later.work_item || earlier.message == later.message);
}

}  // namespace

std::string_view name_of(FindingKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::optional<FindingKind> find_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  return found != kKindNames.end() ? std::optional(static_cast<FindingKind>(found - kKindNames.begin()))
                                   : std::nullopt;
}

std::vector<std::string> kind_names() { return {kKindNames.begin(), kKindNames.end()}; }

std::string_view name_of(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

void add_finding(std::vector<Finding>& findings, Finding finding) {
  const auto earlier =
      std::ranges::find_if(findings, [&](const Finding& old) { return repeats(old, finding); });
  if (earlier == findings.end()) {
    findings.push_back(std::move(finding));
    return;
  }
  if (finding.severity > earlier->severity) std::swap(*earlier, finding);
  // One write may race with several lines, and each of them is shown once.
  for (Note& note : finding.related) {
    if (note.where == finding.partner && !note.where.file.empty() &&
        std::ranges::count(earlier->related, note.where, &Note::where) == 0) {
      earlier->related.push_back(std::move(note));
    }
  }
  earlier->count += finding.count;
  earlier->work_items = std::max(earlier->work_items, finding.work_items);
}

}  // namespace kernscope
