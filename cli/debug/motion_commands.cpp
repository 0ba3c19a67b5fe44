#include "cli/debug/commands.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

using debug::Motion;

std::optional<bool> parse_mode(std::string_view word) {
  if (word == "group" || word == "block") return true;
  if (word == "workitem" || word == "thread") return false;
  return std::nullopt;
}

template <Motion kMotion, bool kBackwards = false>
void move(Console& console, std::string_view words) {
  debug::Move move{kMotion, kBackwards, console.whole_group, console.frame};
  std::uint64_t count = 1;
  while (!words.empty()) {
    const auto [word, rest] = first_word(words);
    const std::optional<bool> mode = parse_mode(word);
    move.whole_group = mode.value_or(move.whole_group);
    if (!mode && word.find_first_not_of("0123456789") != std::string_view::npos)
      throw InputError(fmt::format("expected a count, 'group' or 'workitem', not '{}'", word));
    if (!mode) count = parse_count(word, "step");
    words = rest;
  }
  const auto expected =
      kMotion == Motion::Continue ? debug::Stop::Reason::Breakpoint : debug::Stop::Reason::Arrived;
  for (; count > 0; --count, move.frame = 0) {
    const debug::Stop stop = console.debugger.move(move);
    console.show(stop);
    if (stop.reason != expected) break;
  }
}

void until(Console& console, std::string_view words) {
  debug::Move move{Motion::Until, false, console.whole_group, console.frame};
  if (!words.empty()) {
    debug::BreakpointRequest place;
    console.parse_location(words, place);
    move.line = console.debugger.resolve(place.where, place.function);
  }
  console.show(console.debugger.move(move));
}

template <Motion kMotion>
void restart(Console& console, std::string_view words) {
  expect_nothing(words);
  debug::Debugger& debugger = console.debugger;
  if (debugger.focus() || debugger.is_at_end() || debugger.run() != debug::RunId{} ||
      debugger.groups_finished() != 0)
    debugger.go_to(debug::RunId{});
  console.last_stop.reset();
  console.show(debugger.move({kMotion}));
}

void launch(Console& console, std::string_view words) {
  if (words.empty()) {
    move<Motion::Launch>(console, words);
    return;
  }
  const auto [first, second] = first_word(words);
  const std::uint64_t number = parse_count(first, "launch");
  const std::uint64_t repeat = second.empty() ? 1 : parse_count(second, "repeat");
  const std::size_t launches = console.debugger.launches().size();
  if (number == 0 || number > launches)
    throw InputError(fmt::format("there is no launch {}; they count from 1 to {}", number, launches));
  console.show(console.debugger.go_to(debug::RunId{number - 1, repeat - 1}));
}

void mode(Console& console, std::string_view words) {
  const std::optional<bool> chosen = words.empty() ? console.whole_group : parse_mode(words);
  if (!chosen) throw InputError(unknown_name("mode", words, {"workitem", "group"}));
  console.whole_group = *chosen;
  console.say("Steps move {}.", *chosen ? "the whole group together" : "one work-item");
}

constexpr std::string_view kStepWords = "[COUNT] [group | workitem]";

constexpr auto kMotionCommands = std::to_array<Command>({
    {"run", "r", "",
     "Run from the beginning\nValues that were set since the first launch began are forgotten.",
     restart<Motion::Continue>},
    {"start", "", "", "Go to the first line of the first launch", restart<Motion::Step>},
    {"continue", "c cont", "[COUNT]",
     "Run to the next breakpoint, watchpoint or finding\nThe work-item in focus goes first.",
     move<Motion::Continue>, true},
    {"step", "s si stepi", kStepWords,
     "Go to the next line, into any call\nIn bare PTX a line is an instruction. Past a barrier or "
     "collective, the others come up to it.",
     move<Motion::Step>, true},
    {"next", "n ni nexti", kStepWords, "Go to the next line, over any call", move<Motion::Next>, true},
    {"finish", "fin", kStepWords, "Run until the chosen frame returns", move<Motion::Finish>, true},
    {"until", "u advance", "[PLACE]",
     "Run to a later line, and so out of a loop, or to that place\nIt also stops if the frame returns.",
     until, true},
    {"barrier", "", kStepWords, "Run to the next barrier", move<Motion::Barrier>, true},
    {"launch", "", "[N [REPEAT]]",
     "Run to the start of the next launch, or go to that of launch N\nGoing to one by number passes all "
     "breakpoints.",
     launch, true},
    {"reverse-step", "rs rsi", kStepWords, "Go back a line, into any call", move<Motion::Step, true>, true},
    {"reverse-next", "rn rni", kStepWords, "Go back a line, over any call", move<Motion::Next, true>, true},
    {"reverse-finish", "rf", kStepWords, "Go back to the call of the chosen frame",
     move<Motion::Finish, true>, true},
    {"reverse-continue", "rc", "[COUNT]",
     "Go back to the last breakpoint, or to before the last watched access", move<Motion::Continue, true>,
     true},
    {"reverse-launch", "", "[COUNT]", "Go back to the start of this launch, or of the one before",
     move<Motion::Launch, true>, true},
    {"mode", "", "[group | workitem]", "Choose whether steps move one work-item or its whole group", mode},
});

}  // namespace

Commands motion_commands() { return kMotionCommands; }

}  // namespace kernscope::core::cli
