#include "emulator/runtime/state/fault_log.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator {
namespace {

auto rank_of(const Finding& finding) {
  return std::tuple_cat(std::tuple(finding.kind == FindingKind::Hang),
                        std::tie(finding.where, finding.kind, finding.partner, finding.severity));
}

}  // namespace

Size3 global_id(const LaunchState& launch, WorkItem who) {
  const Size3 group = unflatten(who.group, launch.num_groups);
  Size3 id = unflatten(who.item, launch.local_size);
  for (std::size_t axis = 0; axis < 3; ++axis)
    id[axis] += group[axis] * launch.local_size[axis] + launch.geometry.offset[axis];
  return id;
}

std::string item_name(const LaunchState& launch, WorkItem who) {
  if (launch.layout.api == Api::Cuda) return "thread " + format_id(unflatten(who.item, launch.local_size));
  return "work-item " + format_id(global_id(launch, who));
}

MemoryAccess access_to(const Object& object, AccessKind kind, std::int64_t offset, std::uint64_t size) {
  return {kind, object.declaration != nullptr ? object.declaration->name : "",
          object.buffer != nullptr ? object.buffer->declaration.name : "", offset, size};
}

Finding make_finding(const LaunchState& launch, FindingKind kind, std::uint32_t site, WorkItem who,
                     Description description) {
  const Site& place = launch.layout.sites[site];
  who = description.who.value_or(who);
  Finding finding{.kind = kind,
                  .severity = launch.is_strict ? Severity::Error : description.severity,
                  .message = std::move(description.message),
                  .where = place.where,
                  .kernel = launch.kernel_name,
                  .work_item = global_id(launch, who),
                  .group = unflatten(who.group, launch.num_groups),
                  .related = place.calls,
                  .partner = description.partner,
                  .sub_kind = description.sub_kind,
                  .access = std::move(description.access)};
  if (launch.layout.api == Api::Cuda) finding.thread = unflatten(who.item, launch.local_size);
  std::ranges::move(description.notes, std::back_inserter(finding.related));
  return finding;
}

void add_findings(std::vector<Finding>& findings, std::vector<Finding> more) {
  for (Finding& finding : more) {
    const auto place = std::ranges::lower_bound(findings, rank_of(finding), {}, rank_of);
    if (place == findings.end() || rank_of(*place) != rank_of(finding))
      findings.insert(place, std::move(finding));
  }
}

FaultLog::Tally& FaultLog::count(FindingKind kind, std::uint32_t site, WorkItem who, std::uint32_t variant) {
  Tally& tally = tallies_[std::uint64_t{variant} << 32 | launch_.layout.sites[site].place << 8 |
                          static_cast<std::uint8_t>(kind)];
  if (tally.count++ == 0) {
    launch_.has_news = true;
    tally.kind = kind;
    tally.last_group_of_item.assign(launch_.group_size, UINT64_MAX);
  }
  if (std::exchange(tally.last_group_of_item[who.item], who.group) != who.group) ++tally.work_items;
  return tally;
}

void FaultLog::merge(FaultLog&& other) {
  tallies_.merge(other.tallies_);
  for (auto& [key, theirs] : other.tallies_) {
    Tally& ours = tallies_.at(key);
    if (theirs.first < ours.first) std::swap(ours, theirs);
    ours.count += theirs.count;
    ours.work_items += theirs.work_items;
  }
}

std::vector<Finding> FaultLog::findings() const {
  std::vector<Finding> findings;
  for (const auto& [key, tally] : tallies_) {
    findings.push_back(make_finding(launch_, tally.kind, tally.site, tally.first, tally.description));
    findings.back().count = tally.count;
    findings.back().work_items = tally.work_items;
  }
  std::ranges::sort(findings, {}, rank_of);
  return findings;
}

}  // namespace kernscope::core::emulator
