#include <algorithm>

#include "cli/dap/adapter.hpp"
#include "cli/debug/commands.hpp"
#include "model/text.hpp"

namespace kernscope::cli::dap {
namespace {

/// An editor has only one field, so a condition may start with the prompt's filters.
void read_condition(const std::string& text, debug::BreakpointRequest& request) {
  debug::BreakpointRequest filtered = request;
  const std::string_view word = first_word(text).first;
  if ((word == "workitem" || word == "group" || word == "block") && parse_clauses(text, filtered).empty()) {
    request = filtered;
  } else {
    request.condition = trimmed(text);
  }
}

}  // namespace

Json Adapter::replace_breakpoints(
    const std::string& set, const Json& wanted,
    const std::function<debug::Context(const Json&, debug::BreakpointRequest&)>& read) {
  // A malformed list throws before anything has changed.
  std::vector<std::pair<debug::BreakpointRequest, debug::Context>> requests(wanted.size());
  std::vector<std::string> conditions;
  for (auto& [request, context] : requests) {
    context = read(wanted.at(conditions.size()), request);
    conditions.push_back(wanted.at(conditions.size()).value("condition", ""));
  }
  std::vector<SetBreakpoint>& present = breakpoints_[set];
  // The console can delete them too.
  std::erase_if(present, [live = debugger().breakpoints()](const SetBreakpoint& known) {
    return std::ranges::count(live, known.answer.value("id", 0), &debug::Breakpoint::id) == 0;
  });
  std::vector<SetBreakpoint> old = std::exchange(present, {});
  Json answers = Json::array();
  for (auto& [request, context] : requests) {
    SetBreakpoint placed{wanted.at(answers.size()).dump()};
    if (const auto kept = std::ranges::find(old, placed.key, &SetBreakpoint::key); kept != old.end()) {
      placed = *kept;
      old.erase(kept);
    } else {
      placed.answer = place_breakpoint(request, conditions[answers.size()], context);
    }
    answers.push_back(placed.answer);
    present.push_back(std::move(placed));
  }
  for (const SetBreakpoint& gone : old) debugger().remove_breakpoint(gone.answer.at("id"));
  return {{"breakpoints", answers}};
}

Json Adapter::place_breakpoint(debug::BreakpointRequest request, const std::string& condition,
                               const debug::Context& context) {
  try {
    read_condition(condition, request);
    const debug::Breakpoint added = debugger().add_breakpoint(request, context);
    Json answer{{"id", added.id}, {"verified", true}};
    if (added.trigger == debug::Trigger::Line)
      answer.update({{"source", source_of(added.where.file)}, {"line", added.where.line - 1 + first_line_}});
    return answer;
  } catch (const InputError& error) {
    return {{"verified", false}, {"message", error.what()}};
  }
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

// Findings always stop, so no filter is offered.
Json Adapter::set_exception_breakpoints(const Json& /*arguments*/) {
  static_cast<void>(debugger());
  return Json::object();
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

}  // namespace kernscope::cli::dap
