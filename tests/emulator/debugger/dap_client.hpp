#pragma once

#include <deque>

#include "tests/support/conversation.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {

/// Plays an editor, and checks each message that it gets against the protocol.
class DapClient {
 public:
  DapClient() : adapter_({"dap"}) {}

  /// Returns its number.
  int send(const std::string& command, const Json& arguments = Json::object());
  Json response_to(int request);
  /// The body of a response that succeeds.
  Json ask(const std::string& command, const Json& arguments = Json::object());
  /// The message of one that fails.
  std::string refusal(const std::string& command, const Json& arguments = Json::object());
  /// The body of the next event of that name.
  Json event(const std::string& name);

  /// As far as the moment for setting breakpoints.
  void launch(const Json& configuration, const Json& habits = Json::object());
  /// Returns the `stopped` event, and notes its thread.
  Json move(const std::string& command);
  Json top_frame();
  /// By name. The container is a scope's name in the top frame, or a reference.
  std::map<std::string, Json> variables(const Json& container, Json more = Json::object());
  Json scope(const std::string& name);
  std::string evaluate(const std::string& expression);

  int finish() { return adapter_.finish(); }

  Json thread;
  std::string output;

 private:
  Json receive();

  Conversation adapter_;
  int sent_ = 0;
  int received_ = 0;
  std::map<int, Json> responses_;
  std::deque<Json> events_;
};

}  // namespace kernscope::core::test
