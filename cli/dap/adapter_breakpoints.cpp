#include <algorithm>

#include "cli/dap/adapter.hpp"
#include "cli/debug/commands.hpp"

namespace kernscope::core::cli::dap {

Json Adapter::replace_breakpoints(
    const std::string& set, const Json& wanted,
    const std::function<debug::Context(const Json&, debug::BreakpointRequest&)>& read) {
  // A malformed list throws before anything has changed.
  std::vector<SetBreakpoint> fresh;
  for (const Json& entry : wanted) {
    SetBreakpoint& breakpoint = fresh.emplace_back(SetBreakpoint{entry});
    breakpoint.context = read(entry, breakpoint.request);
    breakpoint.request.condition = entry.value("condition", "");
  }
  std::vector<SetBreakpoint>& old = breakpoints_[set];
  // The console can delete them too.
  const std::vector<debug::Breakpoint> live =
      session_ ? debugger().breakpoints() : std::vector<debug::Breakpoint>();
  std::erase_if(old, [&](const SetBreakpoint& known) {
    return std::ranges::count(live, known.placed, &debug::Breakpoint::id) == 0;
  });
  Json answers = Json::array();
  for (SetBreakpoint& breakpoint : fresh) {
    if (const auto kept = std::ranges::find(old, breakpoint.wanted, &SetBreakpoint::wanted);
        kept != old.end()) {
      breakpoint = *kept;
      old.erase(kept);
    } else {
      breakpoint.id = ++last_breakpoint_;
      place(breakpoint);
    }
    answers.push_back(breakpoint.answer);
  }
  for (const SetBreakpoint& gone : std::exchange(old, std::move(fresh)))
    debugger().remove_breakpoint(gone.placed);
  return {{"breakpoints", answers}};
}

void Adapter::place(SetBreakpoint& breakpoint) {
  try {
    const debug::Breakpoint added = debugger().add_breakpoint(
        with_clauses(breakpoint.request, breakpoint.request.condition), breakpoint.context);
    breakpoint.placed = added.id;
    breakpoint.answer = {{"id", breakpoint.id}, {"verified", true}};
    if (added.trigger == debug::Trigger::Line)
      breakpoint.answer.update(
          {{"source", source_of(added.where.file)}, {"line", added.where.line - 1 + first_line_}});
  } catch (const InputError& error) {
    breakpoint.answer = {{"id", breakpoint.id}, {"verified", false}, {"message", error.what()}};
  }
}

void Adapter::place_early_breakpoints() {
  for (auto& [set, members] : breakpoints_) {
    for (SetBreakpoint& breakpoint : members) {
      place(breakpoint);
      channel_.announce("breakpoint", {{"reason", "changed"}, {"breakpoint", breakpoint.answer}});
    }
  }
}

Json Adapter::ids_of(int placed) const {
  Json ids = Json::array();
  for (const auto& [set, members] : breakpoints_) {
    if (const auto found = std::ranges::find(members, placed, &SetBreakpoint::placed); found != members.end())
      ids.push_back(found->id);
  }
  return ids;
}

Json Adapter::set_line_breakpoints(const Json& arguments) {
  const std::string file = arguments.at("source").at("path");
  Json wanted = arguments.value("breakpoints", Json::array());
  if (!arguments.contains("breakpoints")) {
    for (const Json& line : arguments.value("lines", Json::array())) wanted.push_back({{"line", line}});
  }
  return replace_breakpoints("source " + file, wanted,
                             [&](const Json& entry, debug::BreakpointRequest& request) {
                               request.where = {file, entry.at("line").get<unsigned>() + 1 - first_line_};
                               return debug::Context{};
                             });
}

Json Adapter::set_function_breakpoints(const Json& arguments) {
  return replace_breakpoints("functions", arguments.at("breakpoints"),
                             [](const Json& entry, debug::BreakpointRequest& request) {
                               request.function = entry.at("name");
                               return debug::Context{};
                             });
}

Json Adapter::data_breakpoint_info(const Json& arguments) {
  Reference watched{.context = frame_in(arguments), .expression = arguments.at("name")};
  if (arguments.value("variablesReference", 0) != 0) {
    const Reference container = referent(arguments.at("variablesReference"));
    watched = {.context = container.context, .expression = expression_in(container, watched.expression)};
  }
  try {
    const bool sees_reads = debugger().can_watch_reads(watched.expression, watched.context);
    watchable_.push_back(watched);
    return {{"dataId", std::to_string(watchable_.size())},
            {"description", watched.expression},
            {"accessTypes", sees_reads ? Json{"write", "read", "readWrite"} : Json{"write"}}};
  } catch (const InputError& error) {
    return {{"dataId", nullptr}, {"description", error.what()}};
  }
}

Json Adapter::set_data_breakpoints(const Json& arguments) {
  return replace_breakpoints(
      "data", arguments.at("breakpoints"), [&](const Json& entry, debug::BreakpointRequest& request) {
        const std::uint64_t id = parse_count(entry.at("dataId").get<std::string>(), "dataId");
        if (id == 0 || id > watchable_.size())
          throw InputError(fmt::format("the dataId {} has not been given out", id));
        const std::string access = entry.value("accessType", "write");
        request.trigger = access == "read" ? debug::Trigger::Read : debug::Trigger::Write;
        if (access == "readWrite") request.trigger = debug::Trigger::Access;
        request.watched = watchable_[id - 1].expression;
        return watchable_[id - 1].context;
      });
}

}  // namespace kernscope::core::cli::dap
