#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/runtime/state/launch_state.hpp"
#include "emulator/runtime/state/work_item.hpp"
#include "model/findings/finding.hpp"

namespace kernscope::core::emulator {

Size3 global_id(const LaunchState& launch, WorkItem who);
/// "work-item 1000", by its global id, or "thread 232", by its index in its block.
std::string item_name(const LaunchState& launch, WorkItem who);

struct Description {
  std::string message;
  Severity severity = Severity::Error;
  std::vector<Note> notes;
  // For a race: the other access, and the work-item at this one, which need not be the one that found it.
  SourceLocation partner;
  std::optional<WorkItem> who;
  SubKind sub_kind = SubKind::None;
  std::optional<MemoryAccess> access;
};

MemoryAccess access_to(const Object& object, AccessKind kind, std::int64_t offset, std::uint64_t size);

Finding make_finding(const LaunchState& launch, FindingKind kind, std::uint32_t site, WorkItem who,
                     Description description);

/// Adds those that no finding there stands for yet, and keeps them in source order, with a hang last.
void add_findings(std::vector<Finding>& findings, std::vector<Finding> more);

/// Counts faults by kind and place. A repeat costs a few increments; only the lowest work-item's is
/// described, which makes findings the same for any number of threads.
class FaultLog {
 public:
  explicit FaultLog(const LaunchState& launch) : launch_(launch) {}

  /// A group's faults all come before those of the next group. Each `variant` is counted apart.
  template <class Describe>
  void record(FindingKind kind, std::uint32_t site, WorkItem who, const Describe& describe,
              std::uint32_t variant = 0) {
    Tally& tally = count(kind, site, who, variant);
    if (who < tally.first) {
      tally.first = who;
      tally.site = site;
      tally.description = describe();
    }
  }

  void merge(FaultLog&& other);
  void clear() { tallies_.clear(); }
  [[nodiscard]] std::size_t size() const { return tallies_.size(); }

  /// In source order.
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  struct Tally {
    FindingKind kind{};
    WorkItem first;
    std::uint32_t site = 0;
    Description description;
    std::uint64_t count = 0;
    std::uint64_t work_items = 0;
    std::vector<std::uint64_t> last_group_of_item;
  };

  Tally& count(FindingKind kind, std::uint32_t site, WorkItem who, std::uint32_t variant);

  const LaunchState& launch_;
  std::unordered_map<std::uint64_t, Tally> tallies_;
};

}  // namespace kernscope::core::emulator
