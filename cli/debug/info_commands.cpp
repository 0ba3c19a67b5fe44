#include <algorithm>

#include "cli/debug/commands.hpp"
#include "cli/output/report_text.hpp"
#include "model/support/text.hpp"
#include "model/view/slice_text.hpp"

namespace kernscope::core::cli {
namespace {

void show_values(const Console& console, const std::vector<debug::Value>& values, std::string_view kind) {
  for (const debug::Value& value : values) console.say("{} {} = {}", value.type, value.name, value.text);
  if (values.empty()) console.say("No {}.", kind);
}

void show_rows(const Console& console, std::vector<Row> rows, std::string_view kind) {
  if (rows.empty()) {
    console.say("No {}.", kind);
    return;
  }
  for (Row& row : rows) std::ranges::transform(row, row.begin(), printable);
  console.write(table_text(rows, std::string(rows.front().size(), '<')));
}

template <bool kArguments>
void variables(Console& console, std::string_view words) {
  expect_nothing(words);
  std::vector<debug::Value> values = console.debugger.variables(console.context());
  std::erase_if(values, [](const debug::Value& value) { return value.is_argument != kArguments; });
  show_values(console, values, kArguments ? "arguments" : "locals");
}

void registers(Console& console, std::string_view words) {
  expect_nothing(words);
  std::vector<debug::Value> values = console.debugger.variables(console.context());
  std::erase_if(values, [](const debug::Value& value) { return !value.is_register; });
  show_values(console, values, "registers: only bare PTX shows them");
}

void globals(Console& console, std::string_view words) {
  expect_nothing(words);
  show_values(console, console.debugger.globals(console.context()), "globals");
}

void workitems(Console& console, std::string_view words) {
  expect_nothing(words);
  const std::vector<debug::ItemSet> item_sets = console.debugger.item_sets();
  const emulator::WorkItem focus = console.debugger.focus().value_or(emulator::WorkItem{});
  const debug::LaunchInfo& launch = console.launch();
  const bool is_cuda = launch.api == Api::Cuda;
  console.say("{} {}, with {} of {} finished", is_cuda ? "Block" : "Group", format_id(launch.group_id(focus)),
              console.debugger.groups_finished(),
              counted(volume(launch.groups), is_cuda ? "block" : "group"));
  std::vector<Row> rows{{"", "count", "state", "line", "function", is_cuda ? "threads" : "local ids"}};
  for (const auto& [state, frame, items] : item_sets) {
    rows.push_back({std::ranges::count(items, focus.item) != 0 ? "*" : "", std::to_string(items.size()),
                    std::string(state_text(state)), frame.where.line == 0 ? "" : place_text(frame.where),
                    frame.function, items_text(launch, items)});
  }
  show_rows(console, rows, "");
}

void breakpoints(Console& console, std::string_view words) {
  expect_nothing(words);
  std::vector<Row> rows;
  for (const debug::Breakpoint& breakpoint : console.debugger.breakpoints()) {
    const std::string state = breakpoint.is_temporary ? "once" : "on";
    rows.push_back({std::to_string(breakpoint.id), breakpoint.is_enabled ? state : "off",
                    counted(breakpoint.hits, "hit"), breakpoint_text(breakpoint)});
  }
  show_rows(console, rows, "breakpoints or watchpoints");
}

void launches(Console& console, std::string_view words) {
  expect_nothing(words);
  std::vector<Row> rows;
  for (const debug::LaunchInfo& launch : console.debugger.launches()) {
    const bool is_present = !console.debugger.is_at_end() && console.debugger.run().launch == rows.size();
    rows.push_back({is_present ? "*" : "", std::to_string(rows.size() + 1), launch_text(launch),
                    launch.repeat > 1 ? counted(launch.repeat, "time") : ""});
  }
  show_rows(console, rows, "launches");
}

void findings(Console& console, std::string_view words) {
  expect_nothing(words);
  std::vector<Row> rows;
  for (const Finding& finding : console.debugger.findings())
    rows.push_back({std::to_string(rows.size() + 1), std::string(name_of(finding.kind)),
                    place_text(finding.where), finding.message});
  show_rows(console, rows, "findings so far");
}

void buffers(Console& console, std::string_view words) {
  expect_nothing(words);
  std::vector<Row> rows;
  for (const PlannedBuffer& buffer : console.session.plan().buffers)
    rows.push_back({buffer.name, type_text(buffer.type)});
  show_rows(console, rows, "buffers");
}

void functions(Console& console, std::string_view words) {
  std::vector<Row> rows;
  for (const std::string& name : console.debugger.functions()) {
    if (name.find(words) != std::string::npos)
      rows.push_back({name, place_text(console.debugger.resolve({}, name))});
  }
  show_rows(console, rows, "such functions");
}

constexpr auto kInfoCommands = std::to_array<Command>({
    {"locals", "lo", "", "The chosen frame's variables", variables<false>},
    {"args", "", "", "Its arguments", variables<true>},
    {"registers", "r", "", "Its registers, in bare PTX", registers},
    {"globals", "variables", "", "The program's variables and the buffers", globals},
    {"workitems", "threads", "", "Who in the group stands or waits at which line", workitems},
    {"breakpoints", "b watchpoints", "", "Breakpoints and watchpoints", breakpoints},
    {"launches", "", "", "The launch file's launches", launches},
    {"findings", "", "", "The findings that have been met", findings},
    {"buffers", "", "", "The launch file's buffers", buffers},
    {"functions", "", "", "The functions, or those with some text in their names", functions},
});

}  // namespace

Commands info_commands() { return kInfoCommands; }

}  // namespace kernscope::core::cli
