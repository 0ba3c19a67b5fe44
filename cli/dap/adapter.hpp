#pragma once

#include <map>

#include "cli/dap/inbox.hpp"
#include "cli/debug/console.hpp"

namespace kernscope::core::cli::dap {

/// Answers an editor's requests with the debugger. The work-items of the focus's group are its threads.
class Adapter {
 public:
  Adapter(Channel& channel, Inbox& inbox, RunControl& control)
      : channel_(channel), inbox_(inbox), control_(control) {}

  /// Answers it, and then makes any motion that it asks for.
  void handle(const Json& request);

 private:
  /// What a frame's id or a variables reference stands for, until the next stop.
  struct Reference {
    enum class Kind : std::uint8_t { Frame, Arguments, Locals, Globals, Children };
    Kind kind = Kind::Frame;
    debug::Context context;
    std::string expression;
    bool is_indexed = false;
  };

  struct SetBreakpoint {
    Json wanted;
    debug::BreakpointRequest request;
    debug::Context context;
    int id = 0;      ///< The client's, which it may get before anything is launched.
    int placed = 0;  ///< The debugger's, if it has taken the breakpoint.
    Json answer;
  };

  using Handler = Json (Adapter::*)(const Json& arguments);
  static const std::map<std::string, Handler>& handlers();

  // The session and its motions.
  Json initialize(const Json& arguments);
  Json launch(const Json& arguments);
  Json configuration_done(const Json& arguments);
  Json pause(const Json& arguments);
  Json terminate(const Json& arguments);
  Json disconnect(const Json& arguments);
  template <debug::Motion kMotion, bool kBackwards>
  Json move(const Json& arguments);
  Json exception_info(const Json& arguments);
  void start_if_ready();
  void make_move(const debug::Move& move, const std::string& arrival);
  void announce_stop(const debug::Stop& stop, const std::string& arrival);
  void print(const std::string& category, std::string_view text);

  // Breakpoints.
  Json set_line_breakpoints(const Json& arguments);
  Json set_function_breakpoints(const Json& arguments);

  Json data_breakpoint_info(const Json& arguments);
  Json set_data_breakpoints(const Json& arguments);
  /// Replaces those of one source or kind, but keeps any that has not changed.
  Json replace_breakpoints(const std::string& set, const Json& wanted,
                           const std::function<debug::Context(const Json&, debug::BreakpointRequest&)>& read);
  void place(SetBreakpoint& breakpoint);
  void place_early_breakpoints();
  [[nodiscard]] Json ids_of(int placed) const;

  // Threads, frames and values.
  Json threads(const Json& arguments);
  Json stack_trace(const Json& arguments);
  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json set_variable(const Json& arguments);
  Json set_expression(const Json& arguments);
  Json assign(const std::string& target, const std::string& value, const debug::Context& context);
  Json run_command(const std::string& line, const debug::Context& context);
  [[nodiscard]] std::vector<debug::Value> values_in(const Reference& container, std::uint64_t first,
                                                    std::uint64_t count) const;
  [[nodiscard]] std::string expression_in(const Reference& container, const std::string& name) const;
  Json describe(const debug::Value& value, const debug::Context& context, const char* text_field);
  std::size_t refer(Reference reference);
  [[nodiscard]] Reference referent(const Json& id) const;
  [[nodiscard]] debug::Context frame_in(const Json& arguments) const;
  [[nodiscard]] std::int64_t thread_id(std::optional<emulator::WorkItem> who) const;
  [[nodiscard]] std::optional<emulator::WorkItem> thread_in(const Json& arguments) const;
  static Json source_of(const std::string& file);

  [[nodiscard]] debug::Debugger& debugger() const;

  Channel& channel_;
  Inbox& inbox_;
  RunControl& control_;
  std::unique_ptr<DebugSession> session_;
  std::unique_ptr<Console> console_;
  std::function<void()> after_response_;

  // How the client counts.
  int first_line_ = 1;
  int first_column_ = 1;
  bool stops_on_entry_ = false;
  bool is_configured_ = false;
  bool has_terminated_ = false;
  bool owes_pause_ = false;
  std::string console_text_;
  std::optional<Finding> finding_;  ///< The one at which it has stopped.
  std::vector<Reference> references_;
  std::vector<Reference> watchable_;
  std::map<std::string, std::vector<SetBreakpoint>> breakpoints_;
  int last_breakpoint_ = 0;
};

}  // namespace kernscope::core::cli::dap
