#include "model/languages/il/unwritten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace kernscope::core::il {

void UnwrittenReads::read(const std::string& name, char component, const SourceLocation& where) {
  if (written_.contains({name, component})) return;
  const auto outer_loop = std::ranges::find(blocks_, true);
  const bool may_come_later =
      outer_loop != blocks_.end() && (has_skipped_ || outer_loop + 1 != blocks_.end());
  (may_come_later ? doubtful_ : certain_).push_back({name, component, where});
}

void UnwrittenReads::leave() {
  blocks_.pop_back();
  if (std::ranges::count(blocks_, true) != 0) return;
  has_skipped_ = false;
  for (Read& read : std::exchange(doubtful_, {})) {
    if (!written_.contains({read.name, read.component})) certain_.push_back(std::move(read));
  }
}

void UnwrittenReads::may_skip() { has_skipped_ = std::ranges::count(blocks_, true) != 0; }

std::vector<Finding> UnwrittenReads::warnings() const {
  std::map<std::string, std::pair<SourceLocation, std::string>> first;
  for (const Read& read : certain_) {
    auto& [where, components] = first.try_emplace(read.name, read.where, "").first->second;
    if (where == read.where && components.find(read.component) == std::string::npos)
      components += read.component;
  }
  std::vector<Finding> findings;
  findings.reserve(first.size());
  for (const auto& [name, read] : first) {
    findings.push_back(
        {.kind = FindingKind::Uninitialized,
         .severity = Severity::Warning,
         .message =
             fmt::format("{}.{} is read before it is written; it is 0 here, but need not be on AMD hardware",
                         name, read.second),
         .where = read.first});
  }
  std::ranges::sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.where, a.message) < std::tie(b.where, b.message);
  });
  return findings;
}

}  // namespace kernscope::core::il
