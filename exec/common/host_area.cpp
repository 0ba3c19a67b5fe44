#include "exec/common/host_area.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <ranges>

#include "exec/common/host_pages.hpp"
#include "exec/common/host_watch.hpp"
#include "model/support/round_up.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {
namespace {

// These bound the cost of a call, and the mappings of the process.
constexpr std::size_t kMostCopies = 64;
constexpr std::size_t kMostProtectedRanges = 256;
constexpr double kSecondsBetweenAsking = 1e-3;
/// To protect and open a small source takes longer than a small launch, and only adds the line of a write to
/// what a copy shows. So an area does that only so often.
constexpr int kMostGuardsOfSmallSource = 1000;
constexpr std::uint64_t kSmallSource = 8192;

OffsetSet first_ranges(const OffsetSet& pages) {
  OffsetSet kept;
  std::size_t count = 0;
  pages.for_each_range([&](std::uint64_t first, std::uint64_t size) {
    kept.append(first, size);
    return ++count < kMostProtectedRanges;
  });
  return kept;
}

void protect_each(const OffsetSet& pages, Protection protection) {
  pages.for_each_range([protection](std::uint64_t first, std::uint64_t count) {
    protect_pages(first, count, protection);
    return true;
  });
}

/// The program's constants must stay so, and nothing can write them anyway.
OffsetSet writable_among(const OffsetSet& pages) {
  OffsetSet writable;
  pages.for_each_range([&](std::uint64_t first, std::uint64_t count) {
    if (is_writable_page(first) && is_writable_page(first + count - 1)) writable.append(first, count);
    return true;
  });
  return writable;
}

bool include(OffsetSet& set, const OffsetSet& more) {
  OffsetSet both = set | more;
  if (both == set) return false;
  set = std::move(both);
  return true;
}

}  // namespace

HostAreas& HostAreas::get() {
  static auto* const instance = new HostAreas;
  return *instance;
}

HostArea::HostArea(std::uint64_t address, std::uint64_t size, std::byte* alias)
    : address_(address), alias_(alias), padding_(address + size, round_up(size, page_size()) - size) {}

const std::shared_ptr<HostArea>& HostArea::foreign() {
  static auto* const instance = new std::shared_ptr<HostArea>(new HostArea);
  return *instance;
}

HostArea::~HostArea() {
  HostAreas& areas = HostAreas::get();
  areas.busy.erase(this);
  areas.changed.erase(this);
  std::erase(areas.with_copies, this);
}

void HostArea::mark_changed() { HostAreas::get().changed.insert(this); }

void HostArea::add(TrackedMemory& memory, const Record& record) {
  members_.insert(&memory);
  ++HostAreas::get().additions;
  HostAreas::get().last_caller = record.command->origin.caller;
  const OffsetSet bytes = memory.on_host.addresses_at(record.bytes);
  if (include(used_, bytes)) mark_changed();
  if (writes(record.kind()) && include(written_, bytes)) mark_changed();
}

void HostArea::reconsider() {
  must_gather_ = true;
  mark_changed();
}

void HostArea::remove(TrackedMemory& memory) {
  if (members_.erase(&memory) != 0) reconsider();
}

void HostArea::forget(std::uint64_t address, std::uint64_t size) {
  if (!used_.meets(address, size)) return;
  for (TrackedMemory* memory : members_) {
    const auto [start, count] = memory->on_host.offsets_at(address, size);
    for (Record& record : memory->records) record.concerns_host &= !record.bytes.meets(start, count);
  }
  reconsider();
  update();
}

void HostArea::expose(std::uint64_t address, std::uint64_t size) {
  const std::uint64_t first = address / page_size();
  const std::uint64_t count = (address + size + page_size() - 1) / page_size() - first;
  if (!unwritable_pages_.meets(first, count)) return;
  const OffsetSet pages(first, count);
  protect(unreadable_pages_ - pages, unwritable_pages_ - pages);
  mark_changed();
}

bool HostArea::protects(std::uint64_t address) const {
  return !is_lifted_ && unwritable_pages_.contains(address / page_size());
}

std::pair<TrackedMemory*, Record*> HostArea::find_conflict(const HostAccessed& access) const {
  for (TrackedMemory* memory : members_) {
    const auto [start, size] = memory->on_host.offsets_at(access.address, access.size);
    for (Record& record : memory->records | std::views::reverse) {
      if (record.concerns_host && (writes(access.kind) || writes(record.kind())) &&
          record.bytes.meets(start, size))
        return {memory, &record};
    }
  }
  return {};
}

const std::byte* HostArea::bytes_at(std::uint64_t address) const {
  return alias_ != nullptr ? alias_ + (address - address_) : std::bit_cast<const std::byte*>(address);
}

std::optional<HostAccessed> HostArea::find_change() const {
  for (const auto& [address, old] : copies_) {
    if (alias_ == nullptr && !is_mapped(address, old.size()))
      return {{address, old.size(), AccessKind::Write}};
    const std::byte* now = bytes_at(address);
    if (std::memcmp(now, old.data(), old.size()) == 0) continue;
    const std::size_t first = std::mismatch(old.begin(), old.end(), now).first - old.begin();
    std::size_t end = old.size();
    while (end > first + 1 && now[end - 1] == old[end - 1]) --end;
    return {{address + first, end - first, AccessKind::Write}};
  }
  return std::nullopt;
}

bool HostArea::has_copy_of(std::uint64_t address) const {
  return std::ranges::any_of(copies_,
                             [&](const Copy& copy) { return address - copy.address < copy.bytes.size(); });
}

void HostArea::lift_protection() {
  if (!std::exchange(is_lifted_, true)) protect_each(unwritable_pages_, Protection::Open);
}

void HostArea::accuse(const HostAccessed& access) {
  if (const auto [memory, record] = find_conflict(access); record != nullptr) {
    report_race(*memory, *record, access);
    // The host usually goes on through the rest, and through what earlier commands have left there.
    for (Record& other : memory->records)
      other.concerns_host &= other.command != record->command && !other.bytes.meets(record->bytes);
  } else {
    padding_ = {};  // Nothing else on a protected page belongs to no command.
  }
  reconsider();
}

void HostArea::gather() {
  used_ = written_ = {};
  std::erase_if(members_, [this](const TrackedMemory* memory) {
    bool is_of_concern = false;
    for (const Record& record : memory->records) {
      if (!record.concerns_host) continue;
      is_of_concern = true;
      const OffsetSet bytes = memory->on_host.addresses_at(record.bytes);
      include(used_, bytes);
      if (writes(record.kind())) include(written_, bytes);
    }
    return !is_of_concern;
  });
}

OffsetSet HostArea::filled_pages(const OffsetSet& bytes) const {
  return first_ranges((bytes | padding_).blocks_filled(page_size()));
}

void HostArea::protect(OffsetSet unreadable, OffsetSet unwritable) {
  if (std::exchange(is_lifted_, false)) unreadable_pages_ = unwritable_pages_ = {};
  if (unreadable == unreadable_pages_ && unwritable == unwritable_pages_) return;
  if (const OffsetSet added = unwritable - unwritable_pages_; !added.empty()) {
    // The program may have replaced the handler, but asking costs as much as protecting.
    static std::optional<Stopwatch> since_asked;
    if (!since_asked || since_asked->seconds() > kSecondsBetweenAsking || alias_ == nullptr) {
      catch_faults();
      since_asked.emplace();
    }
    if (alias_ == nullptr) unwritable = (unwritable - added) | writable_among(added);
    unreadable = unreadable & unwritable;
  }
  protect_each(unwritable_pages_ - unwritable, Protection::Open);
  protect_each((unwritable - unreadable) - (unwritable_pages_ - unreadable_pages_), Protection::ReadOnly);
  protect_each(unreadable - unreadable_pages_, Protection::Closed);
  unreadable_pages_ = std::move(unreadable);
  unwritable_pages_ = std::move(unwritable);
}

void HostArea::plan_copies() {
  OffsetSet filled;
  const OffsetSet pages = used_.count() > kSmallSource ? used_.blocks_filled(page_size()) : unwritable_pages_;
  pages.for_each_range([&](std::uint64_t first, std::uint64_t count) {
    filled.append(first * page_size(), count * page_size());
    return true;
  });
  copies_.clear();
  (used_ - filled).for_each_range([&](std::uint64_t address, std::uint64_t size) {
    const bool is_protected = protects(address) && protects(address + size - 1);
    if (!is_protected && (alias_ != nullptr || is_mapped(address, size)))
      copies_.push_back({address, Bytes(size)});
    return copies_.size() < kMostCopies;
  });
  refresh_copies();
}

void HostArea::update() {
  if (std::exchange(must_gather_, false)) gather();
  const OffsetSet unreadable = filled_pages(written_);
  OffsetSet unwritable = unreadable | filled_pages(used_);
  if (unreadable.empty() && !unwritable.empty() && unwritable != unwritable_pages_ &&
      used_.count() <= kSmallSource) {
    if (guards_of_small_source_ == kMostGuardsOfSmallSource) unwritable = {};
    guards_of_small_source_ = std::min(guards_of_small_source_ + 1, kMostGuardsOfSmallSource);
  }
  protect(unreadable, std::move(unwritable));
  shared_results_ = written_.blocks_met(page_size()) - unreadable_pages_;
  plan_copies();
  HostAreas& areas = HostAreas::get();
  std::erase(areas.with_copies, this);
  if (!copies_.empty() || !shared_results_.empty()) areas.with_copies.push_back(this);
  if (used_.empty()) {
    areas.busy.erase(this);
  } else {
    areas.busy.insert(this);
  }
}

void HostArea::refresh_copies() {
  for (auto& [address, bytes] : copies_) std::memcpy(bytes.data(), bytes_at(address), bytes.size());
}

void HostArea::list_shared_pages(std::vector<WatchedPages>& pages) const {
  const auto list = [&](const OffsetSet& set, Protection watched, Protection usual) {
    const bool must_ask = alias_ == nullptr && usual == Protection::Open;
    (must_ask ? writable_among(first_ranges(set)) : set)
        .for_each_range([&](std::uint64_t first, std::uint64_t count) {
          pages.push_back({first, count, watched, usual});
          return pages.size() <= kMostWatchedRanges;
        });
  };
  list(shared_results_ & unwritable_pages_, Protection::Closed, Protection::ReadOnly);
  list(shared_results_ - unwritable_pages_, Protection::Closed, Protection::Open);
  list(used_.blocks_met(page_size()) - unwritable_pages_ - shared_results_, Protection::ReadOnly,
       Protection::Open);
}

}  // namespace kernscope::core::exec
