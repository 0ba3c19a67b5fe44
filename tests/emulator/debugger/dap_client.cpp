#include "tests/emulator/debugger/dap_client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/text.hpp"

namespace kernscope::core::test {
namespace {

/// The fields that the specification gives each body and type, as far as the adapter has a use for them:
/// "name:type", with "?" if it may be left out and "*" for an array.
const std::map<std::string, std::string> kShapes{
    {"breakpoints", "breakpoints:*Breakpoint"},
    {"breakpoint", "reason:string breakpoint:Breakpoint"},
    {"continue", "?allThreadsContinued:boolean"},
    {"dataBreakpointInfo", "dataId:id description:string ?accessTypes:*string"},
    {"error", "error:Message"},
    {"evaluate",
     "result:string ?type:string variablesReference:integer ?namedVariables:integer "
     "?indexedVariables:integer"},
    {"exceptionInfo", "exceptionId:string ?description:string breakMode:string"},
    {"exited", "exitCode:integer"},
    {"output", "?category:string output:string"},
    {"scopes", "scopes:*Scope"},
    {"set",
     "value:string ?type:string ?variablesReference:integer ?namedVariables:integer "
     "?indexedVariables:integer"},
    {"stackTrace", "stackFrames:*StackFrame ?totalFrames:integer"},
    {"stopped",
     "reason:string ?description:string ?threadId:integer ?text:string ?allThreadsStopped:boolean "
     "?hitBreakpointIds:*integer"},
    {"threads", "threads:*Thread"},
    {"variables", "variables:*Variable"},
    {"Breakpoint", "?id:integer verified:boolean ?message:string ?source:Source ?line:integer"},
    {"Message", "id:integer format:string ?variables:object"},
    {"Scope", "name:string ?presentationHint:string variablesReference:integer expensive:boolean"},
    {"Source", "?name:string ?path:string"},
    {"StackFrame", "id:integer name:string ?source:Source line:integer column:integer"},
    {"Thread", "id:integer name:string"},
    {"Variable",
     "name:string value:string ?type:string ?evaluateName:string variablesReference:integer "
     "?namedVariables:integer ?indexedVariables:integer"},
};

void check_fields(const Json& value, const std::string& shape);

void check_type(const Json& value, const std::string& type) {
  if (type.starts_with('*')) {
    ASSERT_TRUE(value.is_array()) << value;
    for (const Json& element : value) check_type(element, type.substr(1));
  } else if (kShapes.contains(type)) {
    check_fields(value, kShapes.at(type));
  } else if (type == "integer") {
    EXPECT_TRUE(value.is_number_integer() && value >= 0 && value <= INT32_MAX) << value;
  } else {
    EXPECT_TRUE(type == "id" ? value.is_string() || value.is_null() : value.type_name() == type)
        << value << " is no " << type;
  }
}

void check_fields(const Json& value, const std::string& shape) {
  Json rest = value;
  for (const std::string& field : split_words(shape)) {
    const std::vector<std::string> parts = split(field.substr(field.starts_with('?') ? 1 : 0), ':');
    EXPECT_TRUE(field.starts_with('?') || value.contains(parts[0])) << value << " lacks " << field;
    if (rest.erase(parts[0]) != 0) check_type(value[parts[0]], parts[1]);
  }
  EXPECT_EQ(rest, Json::object()) << "unknown fields in " << value;
}

void check_message(const Json& message) {
  const bool is_event = message.at("type") == "event";
  check_fields(message, is_event ? "seq:integer type:string event:string ?body:object"
                                 : "seq:integer type:string request_seq:integer success:boolean "
                                   "command:string ?message:string ?body:object");
  std::string name = message.at(is_event ? "event" : "command");
  if (name.ends_with("Breakpoints") && name != "setExceptionBreakpoints") name = "breakpoints";
  if (name == "setVariable" || name == "setExpression") name = "set";
  if (!message.value("success", true)) name = "error";
  if (name != "initialize")
    check_fields(message.value("body", Json::object()), kShapes.contains(name) ? kShapes.at(name) : "");
}

}  // namespace

int DapClient::send(const std::string& command, const Json& arguments) {
  const std::string body =
      Json{{"seq", ++sent_}, {"type", "request"}, {"command", command}, {"arguments", arguments}}.dump();
  adapter_.send(fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
  return sent_;
}

Json DapClient::receive() {
  const std::string header = adapter_.read_through("\r\n\r\n");
  EXPECT_THAT(header, testing::MatchesRegex("Content-Length: [0-9]+\r\n\r\n"));
  Json message = Json::parse(adapter_.read(std::stoul(header.substr(header.find(' ')))));
  EXPECT_EQ(message.at("seq"), ++received_);
  check_message(message);
  if (message["type"] == "response") {
    EXPECT_TRUE(responses_.emplace(message["request_seq"], message).second) << "a second answer: " << message;
  } else {
    if (message["event"] == "output") output += message["body"]["output"];
    events_.push_back(message);
  }
  return message;
}

Json DapClient::response_to(int request) {
  while (!responses_.contains(request)) receive();
  return responses_[request];
}

Json DapClient::ask(const std::string& command, const Json& arguments) {
  const Json response = response_to(send(command, arguments));
  EXPECT_EQ(response.at("command"), command);
  if (response.at("success") != true) throw std::runtime_error(response.dump());
  return response.value("body", Json());
}

std::string DapClient::refusal(const std::string& command, const Json& arguments) {
  const Json response = response_to(send(command, arguments));
  EXPECT_EQ(response.at("success"), false);
  return response.value("message", "");
}

Json DapClient::event(const std::string& name) {
  for (;; events_.pop_front()) {
    while (events_.empty()) receive();
    if (events_.front()["event"] == name) break;
    if (events_.front()["event"] != "output")
      throw std::runtime_error("expected " + name + ", got " + events_.front().dump());
  }
  Json body = events_.front()["body"];
  events_.pop_front();
  if (name == "stopped") thread = body.at("threadId");
  return body;
}

void DapClient::launch(const Json& configuration, const Json& habits) {
  Json arguments = habits;
  arguments["adapterID"] = "kernscope";
  EXPECT_EQ(ask("initialize", arguments).at("supportsStepBack"), true);
  ask("launch", configuration);
  event("initialized");
}

Json DapClient::move(const std::string& command) {
  const int request = send(command, {{"threadId", thread}});
  EXPECT_EQ(response_to(request).at("success"), true);
  EXPECT_EQ(std::ranges::count(events_, "stopped", [](const Json& event) { return event["event"]; }), 0)
      << "the response comes first";
  return event("stopped");
}

Json DapClient::top_frame() { return ask("stackTrace", {{"threadId", thread}}).at("stackFrames").at(0); }

Json DapClient::scope(const std::string& name) {
  const Json scopes = ask("scopes", {{"frameId", top_frame()["id"]}}).at("scopes");
  for (const Json& each : scopes) {
    if (each["name"] == name) return each["variablesReference"];
  }
  throw std::runtime_error("there is no scope " + name);
}

std::map<std::string, Json> DapClient::variables(const Json& container, Json more) {
  more["variablesReference"] = container.is_string() ? scope(container) : container;
  const Json list = ask("variables", more).at("variables");
  std::map<std::string, Json> named;
  for (const Json& variable : list) named[variable["name"]] = variable;
  return named;
}

std::string DapClient::evaluate(const std::string& expression) {
  return ask("evaluate", {{"expression", expression}, {"frameId", top_frame()["id"]}, {"context", "repl"}})
      .at("result");
}

}  // namespace kernscope::core::test
