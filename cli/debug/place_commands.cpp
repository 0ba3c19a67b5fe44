#include <algorithm>

#include "cli/debug/commands.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr unsigned kLinesListed = 10;

[[noreturn]] void refuse_id(const Console& console, std::string_view kind, const Size3& id,
                            const Size3& size) {
  throw InputError(fmt::format("there is no {} {}: they number {}, and count from 0", kind, format_id(id),
                               format_size(size, console.launch().geometry.rank)));
}

template <auto kGoTo>
void show_or(Console& console, std::string_view words) {
  words.empty() ? console.show_place(true) : kGoTo(console, parse_id(words));
}

void go_to_workitem(Console& console, const Size3& id) {
  const std::optional<emulator::WorkItem> who = console.launch().item_at(id);
  if (!who) refuse_id(console, "work-item", id, console.launch().geometry.global);
  console.show(console.debugger.go_to(*who));
}

void go_to_thread(Console& console, const Size3& id) {
  const std::optional<std::uint32_t> item = console.launch().index_in_group(id);
  if (!item) refuse_id(console, "thread", id, console.launch().local);
  console.show(console.debugger.go_to(
      emulator::WorkItem{console.debugger.focus().value_or(emulator::WorkItem{0}).group, *item}));
}

void go_to_group(Console& console, const Size3& id) {
  const std::optional<std::uint64_t> index = console.launch().group_at(id);
  if (!index) refuse_id(console, "group", id, console.launch().groups);
  console.show(console.debugger.go_to(emulator::WorkItem{*index}));
}

void go_to_finding(Console& console, std::size_t index, bool other_side) {
  const debug::Stop stop = console.debugger.go_to_finding(index, other_side);
  if (console.debugger.findings()[index].kind == FindingKind::DataRace) console.note_race(index, other_side);
  console.show(stop);
}

void finding(Console& console, std::string_view words) {
  const std::size_t count = console.debugger.findings().size();
  if (count == 0) throw InputError("no finding has been met so far");
  go_to_finding(console, (words.empty() ? count : parse_count(words, "finding")) - 1, false);
}

void race(Console& console, std::string_view words) {
  expect_nothing(words);
  if (!console.last_race) throw InputError("no data race has been met so far");
  go_to_finding(console, console.last_race->first, !console.last_race->second);
}

void backtrace(Console& console, std::string_view words) {
  const std::uint64_t most = words.empty() ? UINT64_MAX : parse_count(words, "frame");
  const std::size_t frames = console.debugger.backtrace().size();
  for (std::size_t index = 0; index < std::min(frames, most); ++index) console.show_frame(index);
}

void choose_frame(Console& console, std::uint64_t index) {
  const std::vector<debug::Frame> frames = console.debugger.backtrace();
  if (index >= frames.size())
    throw InputError(
        fmt::format("there is no frame {}; the work-item has {}", index, counted(frames.size(), "frame")));
  console.frame = index;
  console.next_listed.reset();
  console.show_frame(index);
  console.show_line(frames[index].where);
}

void frame(Console& console, std::string_view words) {
  choose_frame(console, words.empty() ? console.frame : parse_count(words, "frame"));
}

template <bool kOutwards>
void change_frame(Console& console, std::string_view words) {
  const std::uint64_t count = words.empty() ? 1 : parse_count(words, "frame");
  const std::size_t outermost = std::max<std::size_t>(console.debugger.backtrace().size(), 1) - 1;
  const std::size_t room = kOutwards ? outermost - console.frame : console.frame;
  if (room == 0) throw InputError(fmt::format("this is the {} frame", kOutwards ? "outermost" : "innermost"));
  choose_frame(console,
               kOutwards ? console.frame + std::min(count, room) : console.frame - std::min(count, room));
}

void list(Console& console, std::string_view words) {
  debug::BreakpointRequest place;
  console.parse_location(words, place);
  SourceLocation where = console.debugger.resolve({place.where.file, 1}, place.function);
  if (place.function.empty()) where.line = place.where.line;
  where.line -= std::min(where.line, kLinesListed / 2);
  if (words.empty()) where = console.next_listed.value_or(where);
  where.line = std::max(where.line, 1U);
  const std::size_t lines = console.sources.count(where.file);
  if (where.line > lines) throw InputError(fmt::format("{} has only {}", where.file, counted(lines, "line")));
  for (unsigned shown = 0; shown < kLinesListed && where.line <= lines; ++shown, ++where.line)
    console.show_line(where);
  console.next_listed = where;
}

void info(Console& console, std::string_view words) {
  execute_one_of(info_commands(), "subject", console, words);
}

constexpr auto kPlaceCommands = std::to_array<Command>({
    {"workitem", "wi", "[X [Y [Z]]]",
     "Put the focus on the work-item with that global id\nIf its group has not started, it starts now. If "
     "that has finished, time goes back to its start.",
     show_or<go_to_workitem>},
    {"group", "block", "[X [Y [Z]]]", "Put the focus on the first work-item of that group",
     show_or<go_to_group>},
    {"thread", "t", "[X [Y [Z]]]", "Put the focus on the one with that local id, in the same group",
     show_or<go_to_thread>},
    {"finding", "", "[N]", "Go to just before finding N, or the last", finding},
    {"race", "", "", "Go to the other side of the last data race", race},
    {"backtrace", "bt where", "[COUNT]", "List the calls that lead here", backtrace},
    {"frame", "f", "[N]", "Choose one of them", frame},
    {"up", "", "[COUNT]", "Choose the caller", change_frame<true>, true},
    {"down", "", "[COUNT]", "Choose the one that it called", change_frame<false>, true},
    {"list", "l", "[LINE | FILE:LINE | FUNCTION]", "Show the source around a place, or more of it", list},
    {"info", "i", "SUBJECT", "List locals, args, workitems, breakpoints and more", info},
});

}  // namespace

Commands place_commands() { return kPlaceCommands; }

}  // namespace kernscope::core::cli
