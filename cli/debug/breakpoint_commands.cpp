#include <algorithm>

#include "cli/debug/commands.hpp"

namespace kernscope::core::cli {
namespace {

using debug::Trigger;

template <Trigger kTrigger, bool kTemporary = false>
void add(Console& console, std::string_view words) {
  debug::BreakpointRequest request{.trigger = kTrigger, .is_temporary = kTemporary};
  const std::string subject = parse_clauses(words, request);
  if (kTrigger == Trigger::Line) {
    console.parse_location(subject, request);
  } else {
    request.watched = subject;
  }
  const debug::Breakpoint added = console.debugger.add_breakpoint(request, console.context());
  const std::string_view kind = kTemporary ? "Temporary breakpoint" : "Breakpoint";
  console.say("{} {} {}", kTrigger == Trigger::Line ? kind : "Watchpoint", added.id, breakpoint_text(added));
}

int parse_breakpoint(const Console& console, std::string_view word) {
  const std::uint64_t number = parse_count(word, "breakpoint");
  for (const debug::Breakpoint& breakpoint : console.debugger.breakpoints()) {
    if (std::cmp_equal(breakpoint.id, number)) return breakpoint.id;
  }
  throw InputError(fmt::format("there is no breakpoint {}", number));
}

/// All, if none is named.
std::vector<int> parse_breakpoints(const Console& console, std::string_view words) {
  std::vector<int> ids;
  if (words.empty())
    std::ranges::transform(console.debugger.breakpoints(), std::back_inserter(ids), &debug::Breakpoint::id);
  for (; !words.empty(); words = first_word(words).second) {
    const int id = parse_breakpoint(console, first_word(words).first);
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  }
  return ids;
}

void remove(Console& console, std::string_view words) {
  for (const int id : parse_breakpoints(console, words)) console.debugger.remove_breakpoint(id);
}

void clear(Console& console, std::string_view words) {
  debug::BreakpointRequest place;
  console.parse_location(words, place);
  const SourceLocation where = console.debugger.resolve(place.where, place.function);
  std::vector<debug::Breakpoint> there = console.debugger.breakpoints();
  std::erase_if(there, [&](const debug::Breakpoint& breakpoint) { return breakpoint.where != where; });
  if (there.empty()) throw InputError("there is no breakpoint at " + place_text(where));
  for (const debug::Breakpoint& breakpoint : there) console.debugger.remove_breakpoint(breakpoint.id);
}

template <bool kEnabled>
void enable(Console& console, std::string_view words) {
  for (const int id : parse_breakpoints(console, words)) console.debugger.enable_breakpoint(id, kEnabled);
}

void condition(Console& console, std::string_view words) {
  const auto [number, text] = first_word(words);
  const int id = parse_breakpoint(console, number);
  console.debugger.set_condition(id, std::string(text));
  if (text.empty()) console.say("Breakpoint {} has no condition now.", id);
}

constexpr std::string_view kBreakWords =
    "[LINE | FILE:LINE | FUNCTION] [workitem ID] [group ID] [thread ID] [if CONDITION]";
constexpr std::string_view kWatchWords = "EXPRESSION [workitem ID] [group ID] [thread ID] [if CONDITION]";

constexpr auto kBreakpointCommands = std::to_array<Command>({
    {"break", "b br", kBreakWords,
     "Stop at a line, function or kernel\nAn ID is X, X Y or X Y Z. A work-item or group is found sooner "
     "than by a condition.",
     add<Trigger::Line>},
    {"tbreak", "tb", kBreakWords, "Stop there once", add<Trigger::Line, true>},
    {"watch", "w wa", kWatchWords,
     "Stop after each write to an element, array or variable\nLocal memory is that of the present group, and "
     "private memory that of the focus.",
     add<Trigger::Write>},
    {"rwatch", "", kWatchWords, "Stop after each read of it", add<Trigger::Read>},
    {"awatch", "", kWatchWords, "Stop after each read or write", add<Trigger::Access>},
    {"condition", "", "N [CONDITION]", "Change a breakpoint's condition, or take it away", condition},
    {"delete", "d", "[N...]", "Remove those breakpoints, or all", remove},
    {"clear", "", "[LINE | FILE:LINE | FUNCTION]", "Remove those at that place, or at this line", clear},
    {"disable", "dis", "[N...]", "Turn those breakpoints off, or all", enable<false>},
    {"enable", "en", "[N...]", "Turn them on again", enable<true>},
});

}  // namespace

Commands breakpoint_commands() { return kBreakpointCommands; }

}  // namespace kernscope::core::cli
