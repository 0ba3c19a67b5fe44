#include "cli/dap/adapter.hpp"

#include "cli/run/launch_files.hpp"
#include "cli/run/run_options.hpp"

namespace kernscope::core::cli::dap {
namespace {

using debug::Motion;
using Reason = debug::Stop::Reason;

std::string failure_text(const Report& report) {
  std::string text;
  for (const Failure& failure : report.failures)
    text +=
        failure.log + (failure.where.file.empty() ? "" : place_text(failure.where) + ": ") + failure.message;
  return text;
}

std::string reason_text(Reason reason, const std::string& arrival) {
  switch (reason) {
    case Reason::Breakpoint: return "breakpoint";
    case Reason::Watchpoint: return "data breakpoint";
    case Reason::Finding: return "exception";
    case Reason::Interrupted: return "pause";
    default: return arrival;
  }
}

}  // namespace

const std::map<std::string, Adapter::Handler>& Adapter::handlers() {
  static const std::map<std::string, Handler> table{
      {"initialize", &Adapter::initialize},
      {"launch", &Adapter::launch},
      {"configurationDone", &Adapter::configuration_done},
      {"pause", &Adapter::pause},
      {"terminate", &Adapter::terminate},
      {"disconnect", &Adapter::disconnect},
      {"continue", &Adapter::move<Motion::Continue, false>},
      {"next", &Adapter::move<Motion::Next, false>},
      {"stepIn", &Adapter::move<Motion::Step, false>},
      {"stepOut", &Adapter::move<Motion::Finish, false>},
      {"stepBack", &Adapter::move<Motion::Next, true>},
      {"reverseContinue", &Adapter::move<Motion::Continue, true>},
      {"exceptionInfo", &Adapter::exception_info},
      {"setBreakpoints", &Adapter::set_line_breakpoints},
      {"setFunctionBreakpoints", &Adapter::set_function_breakpoints},
      // Findings always stop, so no filter is offered.
      {"setExceptionBreakpoints", nullptr},
      {"dataBreakpointInfo", &Adapter::data_breakpoint_info},
      {"setDataBreakpoints", &Adapter::set_data_breakpoints},
      {"threads", &Adapter::threads},
      {"stackTrace", &Adapter::stack_trace},
      {"scopes", &Adapter::scopes},
      {"variables", &Adapter::variables},
      {"evaluate", &Adapter::evaluate},
      {"setVariable", &Adapter::set_variable},
      {"setExpression", &Adapter::set_expression},
  };
  return table;
}

void Adapter::handle(const Json& request) {
  const std::string command = request.at("command");
  Json body;
  const Report answering = attempt("", [&](Report&) {
    const auto handler = handlers().find(command);
    if (handler == handlers().end())
      throw InputError(fmt::format("the request '{}' is not supported", command));
    try {
      if (handler->second != nullptr) body = (this->*handler->second)(request.at("arguments"));
    } catch (const Json::exception& error) {
      throw InputError(fmt::format("the arguments of '{}' are wrong: {}", command, error.what()));
    }
  });
  const std::function<void()> sequel = std::exchange(after_response_, {});
  if (!answering.failures.empty()) {
    channel_.refuse(request, failure_text(answering));
    return;
  }
  channel_.respond(request, std::move(body));
  const Report moving = attempt("", [&](Report&) {
    if (sequel) sequel();
  });
  if (moving.failures.empty()) return;
  inbox_.end_motion();
  print("stderr", failure_text(moving) + '\n');
  announce_stop({}, "exception");
}

debug::Debugger& Adapter::debugger() const {
  if (!session_) throw InputError("nothing has been launched");
  return session_->debugger();
}

void Adapter::print(const std::string& category, std::string_view text) {
  if (!text.empty()) channel_.announce("output", {{"category", category}, {"output", printable(text)}});
}

Json Adapter::initialize(const Json& arguments) {
  if (arguments.value("pathFormat", "path") != "path")
    throw InputError("only the pathFormat 'path' is supported");
  first_line_ = arguments.value("linesStartAt1", true) ? 1 : 0;
  first_column_ = arguments.value("columnsStartAt1", true) ? 1 : 0;
  Json capabilities;
  for (const std::string name :
       {"ConfigurationDoneRequest", "FunctionBreakpoints", "ConditionalBreakpoints", "DataBreakpoints",
        "EvaluateForHovers", "StepBack", "SetVariable", "SetExpression", "ExceptionInfoRequest",
        "TerminateRequest", "ValueFormattingOptions"})
    capabilities["supports" + name] = true;
  after_response_ = [this] { channel_.announce("initialized"); };
  return capabilities;
}

Json Adapter::launch(const Json& arguments) {
  if (session_) throw InputError("a launch file is open already");
  if (!arguments.contains("program"))
    throw InputError("the configuration needs a \"program\": the path of a launch file");
  const std::filesystem::path folder = arguments.value("cwd", "");
  const LaunchPlan plan = read_plan_for(
      "dap",
      std::filesystem::absolute(folder / arguments.at("program").get<std::string>()).lexically_normal());
  RunOptions options{.checks = arguments.value("checks", "all"),
                     .check_nan = arguments.value("checkNan", false),
                     .strict = arguments.value("strict", false),
                     .device = arguments.value("device", "")};
  for (const std::string& file : arguments.value("suppressions", std::vector<std::string>()))
    options.suppression_files.push_back(folder / file);
  options.check({"emulator"});
  stops_on_entry_ = arguments.value("stopOnEntry", false);
  const bool whole_group = arguments.value("wholeGroup", false);
  BackendOptions settings = options.setup_for("emulator", plan, {}).options;
  settings.control = &control_;
  session_ = std::make_unique<DebugSession>(plan, settings, options.suppressions(),
                                            [this](std::string_view text) { print("stdout", text); });
  console_ =
      std::make_unique<Console>(*session_, [this](std::string_view text) { console_text_ += text; }, false);
  console_->whole_group = whole_group;
  print("console", session_->build_log());
  for (const Finding& warning : session_->warnings())
    print("console", DiagnosticWriter(false).format(warning));
  after_response_ = [this] {
    place_early_breakpoints();
    start_if_ready();
  };
  return {};
}

Json Adapter::configuration_done(const Json& /*arguments*/) {
  if (!std::exchange(is_configured_, true)) after_response_ = [this] { start_if_ready(); };
  return {};
}

// Clients send `launch` and `configurationDone` in either order.
void Adapter::start_if_ready() {
  if (session_ && is_configured_) make_move({stops_on_entry_ ? Motion::Step : Motion::Continue}, "entry");
}

// The inbox has stopped any motion by now.
Json Adapter::pause(const Json& /*arguments*/) {
  static_cast<void>(debugger());
  if (std::exchange(owes_pause_, false))
    after_response_ = [this] { announce_stop({Reason::Interrupted}, ""); };
  return {};
}

Json Adapter::terminate(const Json& /*arguments*/) {
  if (!std::exchange(has_terminated_, true)) after_response_ = [this] { channel_.announce("terminated"); };
  return {};
}

Json Adapter::disconnect(const Json& /*arguments*/) {
  has_terminated_ = true;
  return {};
}

template <Motion kMotion, bool kBackwards>
Json Adapter::move(const Json& arguments) {
  if (const std::optional<emulator::WorkItem> who = thread_in(arguments)) debugger().go_to(*who);
  after_response_ = [this] { make_move({kMotion, kBackwards, console_->whole_group}, "step"); };
  return kMotion == Motion::Continue && !kBackwards ? Json{{"allThreadsContinued", true}} : Json();
}

void Adapter::make_move(const debug::Move& move, const std::string& arrival) {
  debug::Stop stop;
  for (bool goes_on = true; goes_on;) {
    inbox_.begin_motion(threads({}), move.motion == Motion::Continue);
    stop = debugger().move(move);
    inbox_.end_motion();
    if (stop.reason != Reason::Interrupted) break;
    while (const std::optional<Json> request = inbox_.take_breakpoints()) handle(*request);
    goes_on = move.motion == Motion::Continue && !inbox_.wants_pause();
  }
  // The answer to `pause` comes before its event.
  owes_pause_ = stop.reason == Reason::Interrupted;
  if (!owes_pause_) announce_stop(stop, arrival);
}

void Adapter::announce_stop(const debug::Stop& stop, const std::string& arrival) {
  references_.clear();
  finding_.reset();
  for (const std::size_t index : stop.findings) {
    const Finding& finding = finding_.emplace(debugger().findings()[index]);
    print("stderr", DiagnosticWriter(false).format(finding));
    if (finding.kind == FindingKind::DataRace) console_->note_race(index, false);
  }
  if (stop.reason == Reason::End) {
    for (const Finding& mismatch : session_->check_expectations())
      print("stderr", DiagnosticWriter(false).format(mismatch));
    channel_.announce("exited", {{"exitCode", session_->has_seen_error() ? 1 : 0}});
    has_terminated_ = true;
    channel_.announce("terminated");
    return;
  }
  Json event{{"reason", reason_text(stop.reason, arrival)},
             {"threadId", thread_id(debugger().focus())},
             {"allThreadsStopped", true}};
  if (stop.breakpoint != 0) event["hitBreakpointIds"] = ids_of(stop.breakpoint);
  if (finding_) event["text"] = finding_->message;
  if (stop.reason == Reason::Watchpoint) print("console", access_text(stop) + '\n');
  if (!stop.problem.empty())
    print("stderr", fmt::format("The breakpoint's condition cannot be evaluated: {}\n", stop.problem));
  if (stop.reason == Reason::NoEarlierStep) event["description"] = "There is no earlier step";
  if (stop.reason == Reason::ItemFinished) event["description"] = "The work-item has finished";
  channel_.announce("stopped", std::move(event));
}

Json Adapter::exception_info(const Json& /*arguments*/) {
  if (!finding_) throw InputError("the debugger has not stopped at a finding");
  return {
      {"exceptionId", name_of(finding_->kind)}, {"description", finding_->message}, {"breakMode", "always"}};
}

}  // namespace kernscope::core::cli::dap
