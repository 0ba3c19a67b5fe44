#include <algorithm>
#include <filesystem>

#include "cli/dap/adapter.hpp"
#include "cli/debug/commands.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli::dap {
namespace {

/// The protocol's numbers have 31 bits, and its ids start at 1.
constexpr std::uint64_t kLargestNumber = INT32_MAX;
/// For a client that does not ask page by page.
constexpr std::uint64_t kMostChildren = 1000;

debug::Format format_in(const Json& arguments) {
  return arguments.value("format", Json::object()).value("hex", false) ? debug::Format::Hex
                                                                       : debug::Format::Natural;
}

}  // namespace

std::size_t Adapter::refer(Reference reference) {
  references_.push_back(std::move(reference));
  return references_.size();
}

Adapter::Reference Adapter::referent(const Json& id) const {
  const auto number = id.get<std::uint64_t>();
  if (number == 0 || number > references_.size())
    throw InputError(fmt::format("the reference {} is not one of this stop", id.dump()));
  return references_[number - 1];
}

debug::Context Adapter::frame_in(const Json& arguments) const {
  return arguments.value("frameId", Json()).is_null() ? debug::Context{}
                                                      : referent(arguments.at("frameId")).context;
}

std::int64_t Adapter::thread_id(std::optional<emulator::WorkItem> who) const {
  if (!who) return 1;
  return static_cast<std::int64_t>((who->group * console_->launch().group_size() + who->item) %
                                   kLargestNumber) +
         1;
}

std::optional<emulator::WorkItem> Adapter::thread_in(const Json& arguments) const {
  const auto id = arguments.at("threadId").get<std::int64_t>();
  const std::optional<emulator::WorkItem> focus = debugger().focus();
  if (!focus) return std::nullopt;
  for (std::uint32_t item = 0; item < console_->launch().group_size(); ++item) {
    if (thread_id({{focus->group, item}}) == id) return {{focus->group, item}};
  }
  throw InputError(fmt::format("thread {} is not in the group that is in focus", id));
}

Json Adapter::source_of(const std::string& file) {
  const std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
  return {{"name", path.filename().string()}, {"path", path.string()}};
}

Json Adapter::threads(const Json& /*arguments*/) {
  Json list = Json::array();
  const std::optional<emulator::WorkItem> focus = session_ ? debugger().focus() : std::nullopt;
  for (std::uint32_t item = 0; focus && item < console_->launch().group_size(); ++item) {
    const emulator::WorkItem who{focus->group, item};
    const debug::ItemState state = debugger().state_of(who);
    const std::string remark = state == debug::ItemState::Ready ? "" : fmt::format(", {}", state_text(state));
    list.push_back({{"id", thread_id(who)}, {"name", console_->launch().name_of(who) + remark}});
  }
  if (session_ && !focus)
    list.push_back({{"id", thread_id(focus)}, {"name", run_text(debugger(), debugger().run())}});
  return {{"threads", list}};
}

Json Adapter::stack_trace(const Json& arguments) {
  const std::optional<emulator::WorkItem> who = thread_in(arguments);
  const debug::LaunchInfo& launch = console_->launch();
  const std::vector<debug::Frame> frames =
      who ? debugger().backtrace(who) : std::vector<debug::Frame>{{launch_text(launch), launch.where}};
  const auto levels = arguments.value<std::size_t>("levels", 0);
  Json list = Json::array();
  for (auto index = arguments.value<std::size_t>("startFrame", 0);
       index < frames.size() && (levels == 0 || list.size() < levels); ++index) {
    const SourceLocation& where = frames[index].where;
    list.push_back({{"id", refer({.context = {index, who}})},
                    {"name", frames[index].function},
                    {"source", source_of(where.file)},
                    {"line", std::max(where.line, 1U) - 1 + first_line_},
                    {"column", console_->sources.column_in(ColumnUnit::Utf16, where) - 1 + first_column_}});
  }
  return {{"stackFrames", list}, {"totalFrames", frames.size()}};
}

Json Adapter::scopes(const Json& arguments) {
  const debug::Context context = referent(arguments.at("frameId")).context;
  Json list = Json::array();
  const auto add = [&](const char* name, Reference::Kind kind, const std::string& hint) {
    list.push_back({{"name", name}, {"variablesReference", refer({kind, context})}, {"expensive", false}});
    if (!hint.empty()) list.back()["presentationHint"] = hint;
  };
  if (context.who) {
    add("Locals", Reference::Kind::Locals, "locals");
    add("Arguments", Reference::Kind::Arguments, "arguments");
  }
  add("Globals and buffers", Reference::Kind::Globals, "");
  return {{"scopes", list}};
}

std::vector<debug::Value> Adapter::values_in(const Reference& container, std::uint64_t first,
                                             std::uint64_t count) const {
  if (container.kind == Reference::Kind::Children)
    return debugger().children(container.expression, first, count, container.context);
  const bool is_global = container.kind == Reference::Kind::Globals;
  std::vector<debug::Value> values =
      is_global ? debugger().globals(container.context) : debugger().variables(container.context);
  std::erase_if(values, [&](const debug::Value& value) {
    return value.is_argument != (container.kind == Reference::Kind::Arguments);
  });
  values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(std::min(first, values.size())));
  values.resize(std::min(count, values.size()));
  return values;
}

std::string Adapter::expression_in(const Reference& container, const std::string& name) const {
  const bool is_element = name.starts_with('[') && name.ends_with(']');
  const std::uint64_t first =
      is_element ? parse_count(std::string_view(name).substr(1, name.size() - 2), "element") : 0;
  for (const debug::Value& value : values_in(container, first, is_element ? 1 : UINT32_MAX)) {
    if (value.name == name) return value.expression;
  }
  throw InputError(fmt::format("there is no variable '{}' here", name));
}

Json Adapter::describe(const debug::Value& value, const debug::Context& context, const char* text_field) {
  Json answer{{text_field, value.text}, {"type", value.type}, {"variablesReference", 0}};
  if (value.children == 0) return answer;
  answer["variablesReference"] =
      refer({Reference::Kind::Children, context, value.expression, value.is_indexed});
  answer[value.is_indexed ? "indexedVariables" : "namedVariables"] = std::min(value.children, kLargestNumber);
  return answer;
}

Json Adapter::variables(const Json& arguments) {
  const Reference container = referent(arguments.at("variablesReference"));
  Json list = Json::array();
  if (arguments.value("filter", "") == (container.is_indexed ? "named" : "indexed"))
    return {{"variables", list}};
  auto count = arguments.value<std::uint64_t>("count", 0);
  if (count == 0) count = container.is_indexed ? kMostChildren : UINT32_MAX;
  const debug::Format format = format_in(arguments);
  for (debug::Value& value : values_in(container, arguments.value<std::uint64_t>("start", 0), count)) {
    if (format != debug::Format::Natural && !value.text.starts_with('<'))
      value.text = debugger().evaluate(value.expression, container.context, format).text;
    list.push_back(describe(value, container.context, "value"));
    list.back().update({{"name", value.name}, {"evaluateName", value.expression}});
  }
  return {{"variables", list}};
}

Json Adapter::run_command(const std::string& line, const debug::Context& context) {
  if (context.who) debugger().go_to(*context.who);
  console_->frame = context.frame;
  console_->last_stop.reset();
  console_text_.clear();
  inbox_.begin_motion(threads({}), false);
  try {
    execute(*console_, line);
  } catch (...) {
    inbox_.end_motion();
    throw;
  }
  inbox_.end_motion();
  if (console_->last_stop) {
    // The console has given the reason, and stays open at the end.
    after_response_ = [this] { announce_stop({}, "step"); };
  }
  return {{"result", trimmed(console_text_)}, {"variablesReference", 0}};
}

Json Adapter::evaluate(const Json& arguments) {
  const std::string expression = arguments.at("expression");
  const debug::Context context = frame_in(arguments);
  static_cast<void>(debugger());
  if (expression.starts_with('`') && arguments.value("context", "repl") == "repl")
    return run_command(expression.substr(1), context);
  return describe(debugger().evaluate(expression, context, format_in(arguments)), context, "result");
}

Json Adapter::assign(const std::string& target, const std::string& value, const debug::Context& context) {
  const bool looked_for_races = debugger().looks_for_races();
  const debug::Value result = debugger().assign(target, value, context);
  if (looked_for_races && !debugger().looks_for_races()) print("console", fmt::format("{}\n", kNoMoreRaces));
  return describe(result, context, "value");
}

Json Adapter::set_variable(const Json& arguments) {
  const Reference container = referent(arguments.at("variablesReference"));
  const std::string target = expression_in(container, arguments.at("name"));
  return assign(target, arguments.at("value"), container.context);
}

Json Adapter::set_expression(const Json& arguments) {
  return assign(arguments.at("expression"), arguments.at("value"), frame_in(arguments));
}

}  // namespace kernscope::core::cli::dap
