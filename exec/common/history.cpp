#include "exec/common/history.hpp"

#include <ranges>
#include <set>

#include "exec/common/host_area.hpp"
#include "exec/common/race_reports.hpp"
#include "exec/common/session.hpp"
#include "exec/common/waiting_launches.hpp"

namespace kernscope::core::exec {
namespace {

using emulator::TouchRole;

/// A memory's latest records are never merged.
constexpr std::size_t kExactRecords = 64;
/// A merged record that has grown so ragged starts again.
constexpr std::size_t kMostMergedRuns = 32;
/// A volatile read of more bytes than this is of data, and of no flag.
constexpr std::uint64_t kLargestFlag = 64;

/// Those with records.
std::set<TrackedMemory*>& busy_memories() {
  static auto* const instance = new std::set<TrackedMemory*>;
  return *instance;
}

bool meet(const Record& a, const Record& b) { return a.bytes.meets(b.bytes); }

/// A small copy is how the host polls a flag in the device's memory.
bool peeks(const Record& record) {
  return record.command->origin.kernel.empty() && !writes(record.kind()) &&
         record.bytes.count() <= kLargestFlag;
}

/// Whether `later` may have learnt from `earlier` that its command had got so far.
bool synchronises(const Record& earlier, const Record& later) {
  if (!writes(earlier.kind()) || !reads(later.kind()) || !earlier.is_exact) return false;
  if (later.watches_flag) return true;
  if (!is_atomic(later.kind())) return earlier.role == TouchRole::Volatile && peeks(later);
  if (later.site.polls) return earlier.command->has_fences || is_atomic(earlier.kind());
  return earlier.command->has_fences && (is_atomic(earlier.kind()) || earlier.role == TouchRole::Volatile);
}

bool conflict(const Record& a, const Record& b) {
  return (writes(a.kind()) || writes(b.kind())) && !(is_atomic(a.kind()) && is_atomic(b.kind())) &&
         !a.watches_flag && !b.watches_flag;
}

/// Whether all that conflicts with `earlier` also conflicts with `later`.
bool supersedes(const Record& later, const Record& earlier) {
  if (earlier.is_exact && !later.is_exact) return false;
  if (earlier.concerns_host && !later.concerns_host) return false;
  return later.kind() == AccessKind::Write ||
         (later.kind() == earlier.kind() && (earlier.watches_flag || !later.watches_flag));
}

void find_flags(const Command& command, std::span<Access> accesses) {
  for (Access& access : accesses) {
    Record& record = access.record;
    if (record.role != TouchRole::Volatile) continue;
    const bool is_small = record.bytes.count() <= kLargestFlag;
    const bool is_updated = std::ranges::any_of(accesses, [&](const Access& other) {
      return other.memory == access.memory && writes(other.record.kind()) != writes(record.kind()) &&
             !other.record.site.polls && meet(other.record, record);
    });
    record.watches_flag = !writes(record.kind()) && (record.site.polls || (is_small && !is_updated));
    // Such as the array of a warp's reduction.
    if (is_updated && record.bytes.count() > sizeof(std::uint64_t) && !command.has_fences &&
        !record.site.polls)
      record.site.is_for_host = false;
  }
}

void follow_signals(Command& command, const Access& access) {
  if (!access.record.watches_flag && !is_atomic(access.record.kind()) && !peeks(access.record)) return;
  for (const Record& earlier : access.memory->records) {
    if (!command.moment.covers(earlier.tick) && synchronises(earlier, access.record) &&
        meet(earlier, access.record))
      command.moment.add(earlier.command->moment);
  }
}

bool sets_awaited_flag(const Command& command, const Access& access) {
  return writes(access.record.kind()) &&
         std::ranges::any_of(access.memory->records, [&](const Record& earlier) {
           return earlier.watches_flag && !earlier.command->is_done && earlier.command.get() != &command &&
                  meet(earlier, access.record);
         });
}

void find_races(const Command& command, const Access& access) {
  const Record& later = access.record;
  if (!(writes(later.kind()) ? access.memory->used : access.memory->written).meets(later.bytes)) return;
  const auto is_unordered = [&](const Record& earlier) {
    if (later.role != TouchRole::Early) return !command.moment.covers(earlier.tick);
    // A kernel lets its dependent start only once its reads are over, unless it says so sooner.
    return earlier.command == command.overlapped && (writes(earlier.kind()) || earlier.site.follows_trigger);
  };
  for (const Record& earlier : access.memory->records | std::views::reverse) {
    if (is_unordered(earlier) && conflict(earlier, later) && meet(earlier, later) &&
        report_race(*access.memory, earlier, later))
      return;
  }
}

/// Those of one line and chain become one, which counts as the earliest of them. That can hide a race, but
/// cannot invent one.
void merge_older_records(TrackedMemory& memory) {
  std::vector<Record> kept;
  kept.reserve(2 * memory.records.size());
  std::size_t older = memory.records.size() - kExactRecords;
  for (Record& record : memory.records) {
    const auto is_alike = [&](const Record& other) {
      return other.tick.chain == record.tick.chain && other.site == record.site &&
             other.role == record.role && other.is_exact == record.is_exact &&
             other.watches_flag == record.watches_flag && other.concerns_host == record.concerns_host &&
             other.command->origin.caller == record.command->origin.caller;
    };
    const auto alike = older != 0 ? std::ranges::find_if(kept, is_alike) : kept.end();
    older -= older != 0 ? 1 : 0;
    if (alike != kept.end()) {
      alike->bytes =
          alike->bytes.runs() < kMostMergedRuns ? alike->bytes | record.bytes : std::move(record.bytes);
    } else {
      kept.push_back(std::move(record));
    }
  }
  memory.records = std::move(kept);
  memory.most_records = 2 * memory.records.size();
}

void drop_superseded(const Command& command, TrackedMemory& memory, const Record& record) {
  bool has_emptied = false;
  // Older ones are left to be merged.
  for (Record& earlier : memory.records | std::views::reverse | std::views::take(kExactRecords)) {
    // A launch that has not ended still watches its flags.
    if (!command.moment.covers(earlier.tick) || earlier.tick.time == record.tick.time ||
        (earlier.watches_flag && !earlier.command->is_done) || !supersedes(record, earlier) ||
        !meet(earlier, record))
      continue;
    earlier.bytes = earlier.bytes == record.bytes ? OffsetSet() : earlier.bytes - record.bytes;
    has_emptied |= earlier.bytes.empty();
  }
  if (has_emptied) std::erase_if(memory.records, [](const Record& earlier) { return earlier.bytes.empty(); });
}

void remember(const Command& command, TrackedMemory& memory, Record record) {
  if (memory.records.empty()) {
    busy_memories().insert(&memory);
    memory.used = memory.written = {};
  }
  if (memory.used.meets(record.bytes)) drop_superseded(command, memory, record);
  memory.used.add(record.bytes);
  if (writes(record.kind())) memory.written.add(record.bytes);
  if (record.concerns_host) memory.area->add(memory, record);
  memory.records.push_back(std::move(record));
  if (memory.records.size() > std::max(2 * kExactRecords, memory.most_records)) merge_older_records(memory);
}

}  // namespace

TrackedMemory::~TrackedMemory() {
  busy_memories().erase(this);
  forget_allocation(*this);
  if (area) area->remove(*this);
}

void record_accesses(Command& command, std::span<Access> accesses) {
  if (!session().settings().checks.races) return;
  // A transfer of no bytes has none on either side.
  if (accesses.empty() || accesses.front().record.bytes.empty()) return;
  find_flags(command, accesses);
  for (Access& access : accesses) {
    access.record.command = command.shared_from_this();
    count_as_used(*access.memory);
    follow_signals(command, access);
  }
  bool signals_host = false;
  for (Access& access : accesses) {
    Record& record = access.record;
    signals_host |= access.memory->area && record.site.is_for_host && writes(record.kind());
    record.concerns_host &=
        access.memory->area && !command.origin.is_blocking && record.is_exact && !record.site.is_for_host;
    find_races(command, access);
    if (record.watches_flag && access.memory->area) {
      command.hosts_flags = command.hosts_flags | access.memory->on_host.addresses_at(record.bytes);
      command.has_registered_flag |= access.memory->area == HostArea::foreign();
    }
    if (!launches_aside().empty() && sets_awaited_flag(command, access)) prompt_waiting_launches();
  }
  for (auto& [memory, record] : accesses) {
    record.tick = command.take_tick();
    if (record.role != TouchRole::Early) remember(command, *memory, std::move(record));
  }
  // The host may poll such a flag in place of any call.
  if (!signals_host) return;
  tell_host(command.moment);
  session().note(
      fmt::format("kernel '{}' may signal the host through memory, so a missing wait for it is not found",
                  command.origin.kernel));
}

void record_launch(Command& command, emulator::Touches touches, const Locator& locate) {
  std::vector<Access> accesses;
  for (emulator::Touch& touch : touches.list) {
    const auto [memory, offset] = locate(touch.buffer);
    if (memory == nullptr || (touch.role == TouchRole::Early && !command.overlapped)) continue;
    accesses.push_back({memory,
                        {offset == 0 ? std::move(touch.bytes) : touch.bytes.moved_by(offset),
                         std::move(touch.site), touch.role, touch.is_exact}});
    if (!command.overlapped || touches.waits_for_launch || accesses.back().record.site.polls) continue;
    Access early = accesses.back();
    early.record.role = TouchRole::Early;
    accesses.push_back(std::move(early));
  }
  command.has_fences = touches.has_fences;
  record_accesses(command, accesses);
}

void record_progress(Command& command, emulator::Touches touches, bool may_signal_host,
                     const Locator& locate) {
  command.may_signal_host = may_signal_host;
  command.has_signalled =
      !touches.is_all_marked || std::ranges::any_of(touches.list, [&](const emulator::Touch& touch) {
        return writes(touch.site.kind) &&
               (touch.role == TouchRole::Volatile || is_atomic(touch.site.kind) || touches.has_fences);
      });
  record_launch(command, std::move(touches), locate);
  // Whoever learns that it has got so far knows nothing of the rest.
  command.tick.reset();
  if (may_signal_host || command.has_signalled) tell_host(command.moment);
}

void forget_ended_commands() {
  std::erase_if(busy_memories(), [](TrackedMemory* memory) {
    const auto has_ended = [](const Record& record) { return host_moment().covers(record.tick); };
    for (Record& record : memory->records) {
      if (has_ended(record) && std::exchange(record.concerns_host, false)) memory->area->reconsider();
    }
    // A command that has yet to run may have been submitted before the wait.
    if (is_idle()) std::erase_if(memory->records, has_ended);
    return memory->records.empty();
  });
}

TrackedMemory& host_memory() {
  static auto* const instance = [] {
    auto* memory = new TrackedMemory;
    memory->area = HostArea::foreign();
    return memory;
  }();
  return *instance;
}

}  // namespace kernscope::core::exec
