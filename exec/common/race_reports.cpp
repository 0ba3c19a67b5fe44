#include "exec/common/race_reports.hpp"

#include <map>

#include "emulator/abi/element_text.hpp"
#include "exec/common/session.hpp"

namespace kernscope::core::exec {
namespace {

std::string short_name(const Origin& origin) {
  return origin.kernel.empty() ? std::string(origin.call) : fmt::format("kernel '{}'", origin.kernel);
}

std::string full_name(const Origin& origin) {
  const auto& [noun, number] = origin.queue;
  if (noun.empty()) return short_name(origin);
  return number == 0 ? fmt::format("{} on {}", short_name(origin), noun)
                     : fmt::format("{} on {} {}", short_name(origin), noun, number);
}

/// The host's own memory has no name, so its bytes are counted from the start of a command's.
std::string elements(const TrackedMemory& memory, const OffsetSet& bytes, const Record& command) {
  const std::uint64_t size = bytes.end() - bytes.first();
  const std::string_view part = bytes.count() != size ? "parts of " : "";
  if (!memory.array.name.empty())
    return fmt::format("{}{}", part,
                       element_text(memory.array, static_cast<std::int64_t>(bytes.first()), size));
  const std::uint64_t first = bytes.first() - command.bytes.first();
  return size == 1 ? fmt::format("byte {} of a host array", first)
                   : fmt::format("{}bytes {} to {} of a host array", part, first, first + size - 1);
}

OffsetSet within_first_block(const OffsetSet& addresses) {
  using namespace emulator;
  const std::uint64_t start = word_of(address_of_object(object_id_in(DeviceAddress{addresses.first()})));
  OffsetSet offsets;
  addresses.for_each_range([&](std::uint64_t address, std::uint64_t size) {
    const bool is_inside = address - start < kMaxBufferBytes;
    if (is_inside) offsets.append(address - start, size);
    return is_inside;
  });
  return offsets;
}

void add_kernel_line(std::vector<Note>& notes, const Record& record) {
  if (record.site.where.file.empty()) return;
  notes.push_back({record.site.where, fmt::format("{} {} it here", short_name(record.command->origin),
                                                  emulator::verb_of(record.kind()))});
}

void add_last_notes(Finding& finding, const TrackedMemory& memory, std::string remedy) {
  if (memory.made)
    finding.related.push_back(
        {memory.made->place(), fmt::format("'{}' was allocated here", memory.array.name)});
  finding.related.push_back({{}, std::move(remedy)});
}

Finding race_at(const SourceLocation& where, const TrackedMemory& memory, const Record& pending,
                AccessKind kind, const OffsetSet& bytes) {
  Finding finding{
      .kind = FindingKind::DataRace, .where = where, .partner = pending.command->origin.caller.place()};
  if (!memory.array.name.empty()) {
    finding.access = {kind, memory.array.name, memory.array.name, static_cast<std::int64_t>(bytes.first()),
                      bytes.end() - bytes.first()};
  }
  return finding;
}

Note submission_of(const Record& record) {
  const Origin& origin = record.command->origin;
  return {origin.caller.place(), fmt::format("{} was submitted here", short_name(origin))};
}

Finding describe(const TrackedMemory& memory, const Record& earlier, const Record& later) {
  const Origin& origin = later.command->origin;
  const bool is_early = later.role == emulator::TouchRole::Early;
  OffsetSet bytes = earlier.bytes & later.bytes;
  if (memory.is_heap) bytes = within_first_block(bytes);
  Finding finding = race_at(origin.caller.place(), memory, earlier, later.kind(), bytes);
  finding.kernel = origin.kernel.empty() ? earlier.command->origin.kernel : origin.kernel;
  const auto verb = [](const Record& record) {
    return record.verb.empty() ? emulator::verb_of(record.kind()) : record.verb;
  };
  finding.message =
      fmt::format("{} {} {}, which {} {}, and {}", full_name(origin), verb(later),
                  elements(memory, bytes, later), full_name(earlier.command->origin), verb(earlier),
                  is_early ? "it may start before that has ended" : "nothing orders the two");
  add_kernel_line(finding.related, later);
  if (earlier.is_small_upload) {
    finding.severity = Severity::Warning;
    finding.related.push_back({{},
                               "a copy from pageable memory may return before it has ended; today's drivers "
                               "finish one this small in time"});
  }
  finding.related.push_back(submission_of(earlier));
  add_kernel_line(finding.related, earlier);
  std::string_view remedy = dialect().how_to_order;
  if (is_early) remedy = "call cudaGridDependencySynchronize before the access";
  add_last_notes(finding, memory, fmt::format("to order them, {}", remedy));
  return finding;
}

Finding describe(const TrackedMemory& memory, const Record& pending, const HostAccessed& access) {
  const Origin& origin = pending.command->origin;
  const auto [start, size] = memory.on_host.offsets_at(access.address, access.size);
  const OffsetSet bytes = OffsetSet(start, size) & pending.bytes;
  Finding finding =
      race_at(access.place.value_or(origin.caller).place(), memory, pending, access.kind, bytes);
  finding.kernel = origin.kernel;
  finding.message = fmt::format("the host {} {}, while {} may still {} {}", emulator::verb_of(access.kind),
                                elements(memory, bytes, pending), full_name(origin),
                                writes(pending.kind()) ? "write" : "read",
                                memory.array.name.empty() ? "it" : elements(memory, pending.bytes, pending));
  finding.related.push_back(access.place
                                ? submission_of(pending)
                                : Note{CallStack::here().place(), "the host had done so before this call"});
  add_kernel_line(finding.related, pending);
  add_last_notes(finding, memory, fmt::format("to wait for it first, {}", dialect().how_to_wait));
  return finding;
}

using Side = std::tuple<CallStack, std::string, SourceLocation>;
using Races = std::map<std::pair<Side, Side>, Finding>;

Side side_of(const Record& record) {
  const Origin& origin = record.command->origin;
  return {origin.caller, short_name(origin), record.site.where};
}

/// A race that comes again with other numbers, or the other way round, is the same finding, so it gets the
/// same words.
void report_as_before(const Side& a, const Side& b, const std::function<Finding()>& make) {
  static auto& known = *new Races;
  const std::pair<Side, Side> sides = std::minmax(a, b);
  auto found = known.find(sides);
  if (found == known.end()) found = known.emplace(sides, make()).first;
  session().report(found->second);
}

/// By their numbers, each with the races across it.
std::map<std::uint64_t, Races>& unused_allocations() {
  static auto* const instance = new std::map<std::uint64_t, Races>;
  return *instance;
}

Races* races_across_unused_allocation(const Command& earlier, const Command& later) {
  if (session().settings().checks.strict) return nullptr;
  const auto next = unused_allocations().upper_bound(earlier.number);
  return next != unused_allocations().end() && next->first < later.number ? &next->second : nullptr;
}

}  // namespace

void count_allocation(TrackedMemory& memory) {
  unused_allocations().try_emplace(memory.unused_allocation = take_number());
}

void count_as_used(TrackedMemory& memory) {
  if (memory.unused_allocation == 0) return;
  const auto allocation = unused_allocations().extract(std::exchange(memory.unused_allocation, 0));
  for (const auto& race : allocation.mapped())
    report_as_before(race.first.first, race.first.second, [&] { return race.second; });
}

void forget_allocation(const TrackedMemory& memory) { unused_allocations().erase(memory.unused_allocation); }

bool report_race(const TrackedMemory& memory, const Record& earlier, const Record& later) {
  std::string_view doubt;
  if (!earlier.is_exact || !later.is_exact) {
    doubt =
        "are not ordered, but the first ran before there was a second stream or queue, so its bytes are not "
        "known";
  } else if (Races* const races = races_across_unused_allocation(*earlier.command, *later.command)) {
    doubt = "are ordered only by an allocation between them, which current drivers do not wait for";
    const std::pair sides(side_of(earlier), side_of(later));
    if (!races->contains(sides)) races->emplace(sides, describe(memory, earlier, later));
  } else {
    report_as_before(side_of(earlier), side_of(later), [&] { return describe(memory, earlier, later); });
    return true;
  }
  session().note(fmt::format("{} and {} use the same memory and {}; --strict reports such races",
                             short_name(earlier.command->origin), short_name(later.command->origin), doubt));
  return false;
}

void report_race(const TrackedMemory& memory, const Record& pending, const HostAccessed& access) {
  report_as_before(side_of(pending), {access.place.value_or(CallStack()), "", {}},
                   [&] { return describe(memory, pending, access); });
}

}  // namespace kernscope::core::exec
