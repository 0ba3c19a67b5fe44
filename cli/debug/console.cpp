#include "cli/debug/console.hpp"

#include <algorithm>

#include "cli/debug/commands.hpp"

namespace kernscope::core::cli {
namespace {

using Reason = debug::Stop::Reason;

constexpr std::size_t kLongestArgument = 48;

}  // namespace

void Console::say_line(const std::string& text) const { sink_(printable(text) + '\n'); }

void Console::show(const Finding& finding) { write(diagnostics_.format(finding)); }

void Console::show_line(const SourceLocation& where) { say("{}\t{}", where.line, sources.line_at(where)); }

void Console::show_frame(std::size_t index) const {
  std::vector<std::string> arguments;
  for (const debug::Value& value : debugger.variables({index})) {
    if (value.is_argument)
      arguments.push_back(value.name + '=' + (value.text.size() > kLongestArgument ? "..." : value.text));
  }
  const debug::Frame call = debugger.backtrace().at(index);
  say("#{}  {} ({}) at {}", index, call.function, fmt::join(arguments, ", "), place_text(call.where));
}

void Console::show_display(int number) const {
  const auto& [expression, format] = displays.at(number);
  try {
    say("{}: {} = {}", number, expression, debugger.evaluate(expression, context(), format).text);
  } catch (const InputError& error) {
    say("{}: {} = <{}>", number, expression, error.what());
  }
}

void Console::show_place(bool in_full, const std::string& event) {
  const debug::RunId run = debugger.run();
  const std::optional<emulator::WorkItem> focus = debugger.focus();
  const bool is_new_run = std::exchange(shown_run_, focus ? std::optional(run) : std::nullopt) != run;
  const bool is_new_item = std::exchange(shown_focus_, focus) != focus || is_new_run;
  if (debugger.is_at_end()) {
    say("All launches have finished.");
  } else if (!focus) {
    say("{} {}: {}", debugger.groups_finished() == 0 ? "Before" : "Between the groups of",
        run_text(debugger, run), launch_text(launch()));
  } else if (is_new_run || in_full) {
    say("In {}: {}", run_text(debugger, run), launch_text(launch()));
  }
  if (!focus) return;
  const debug::ItemState state = debugger.state_of(*focus);
  const bool is_ready = state == debug::ItemState::Ready;
  if (!event.empty()) {
    say("{}, {}", event, launch().name_of(*focus));
  } else if (is_new_item || in_full || !is_ready) {
    say("[{}{}{}]", launch().name_of(*focus), is_ready ? "" : ", ", is_ready ? "" : state_text(state));
  }
  const std::vector<debug::Frame> frames = debugger.backtrace();
  if (frames.empty() || state == debug::ItemState::Finished) return;
  const std::pair call(frames.front().function, frames.size());
  if (std::exchange(shown_call_, call) != call || is_new_item || in_full || !event.empty()) show_frame(0);
  show_line(frames.front().where);
}

void Console::show_reason(const debug::Stop& stop) const {
  if (!stop.problem.empty())
    say("The condition of breakpoint {} cannot be evaluated: {}", stop.breakpoint, stop.problem);
  if (stop.has_gone_back) say("That group had finished, so this is back at its start.");
  switch (stop.reason) {
    case Reason::Watchpoint: say("Watchpoint {}: {}", stop.breakpoint, access_text(stop)); break;
    case Reason::NoEarlierStep: say("There is no earlier step."); break;
    case Reason::Interrupted: say("Interrupted."); break;
    default: break;
  }
}

void Console::show(const debug::Stop& stop) {
  const bool was_at_end = last_stop && last_stop->reason == Reason::End;
  last_stop = stop;
  frame = 0;
  next_listed.reset();
  const std::vector<Finding> findings = stop.findings.empty() ? std::vector<Finding>() : debugger.findings();
  for (const std::size_t index : stop.findings) {
    say("Finding {}:", index + 1);
    show(findings[index]);
    if (findings[index].kind == FindingKind::DataRace) note_race(index, false);
  }
  if (stop.reason == Reason::End && !was_at_end) {
    for (const Finding& mismatch : session.check_expectations()) show(mismatch);
  }
  show_reason(stop);

  if (stop.reason == Reason::Finding) shown_focus_.reset();
  show_place(false, stop.reason == Reason::Breakpoint ? fmt::format("Breakpoint {}", stop.breakpoint) : "");
  for (const auto& [number, display] : displays) {
    if (debugger.focus()) show_display(number);
  }
}

SourceLocation Console::place() const {
  const std::vector<debug::Frame> frames =
      debugger.focus() ? debugger.backtrace() : std::vector<debug::Frame>();
  return frame < frames.size() ? frames[frame].where : debugger.current_place();
}

void Console::parse_location(std::string_view text, debug::BreakpointRequest& request) const {
  const std::size_t colon = text.rfind(':');
  const std::string_view last = colon == std::string_view::npos ? text : trimmed(text.substr(colon + 1));
  if (text.empty()) {
    request.where = {place().file, place().line};
  } else if (last.find_first_not_of("0123456789") != std::string_view::npos) {
    request.function = text;
  } else {
    std::string file = colon == std::string_view::npos ? place().file : std::string(text.substr(0, colon));
    if (file.size() > 1 && file.front() == file.back() && (file.front() == '"' || file.front() == '\''))
      file = file.substr(1, file.size() - 2);
    request.where = {file,
                     static_cast<unsigned>(std::min<std::uint64_t>(parse_count(last, "line"), UINT32_MAX))};
  }
}

}  // namespace kernscope::core::cli
