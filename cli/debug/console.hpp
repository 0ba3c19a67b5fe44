#pragma once

#include <fmt/format.h>

#include <map>

#include "library/session/debug/debug_text.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::cli {

/// What the debugger's commands share: where their text goes, and what the user has chosen and been shown.
class Console {
 public:
  using Sink = std::function<void(std::string_view)>;

  Console(DebugSession& session, Sink sink, bool colour)
      : session(session),
        debugger(session.debugger()),
        colour(colour),
        sink_(std::move(sink)),
        diagnostics_(colour) {}

  /// A line, made safe for a terminal.
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    say_line(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  /// Text that is safe already.
  void write(std::string_view text) const { sink_(text); }

  /// Tells why the debugger has stopped, and where.
  void show(const debug::Stop& stop);
  void show(const Finding& finding);
  /// Leaves out what has not changed since it was last shown, unless `in_full`.
  void show_place(bool in_full, const std::string& event = "");
  void show_frame(std::size_t index) const;
  void show_line(const SourceLocation& where);
  void show_display(int number) const;
  /// Makes it the race that `race` is about.
  void note_race(std::size_t finding, bool other_side) { last_race = {finding, other_side}; }

  [[nodiscard]] const debug::LaunchInfo& launch() const { return debugger.launches()[debugger.run().launch]; }
  [[nodiscard]] debug::Context context() const { return {frame}; }
  /// That of the chosen frame, or of the coming kernel.
  [[nodiscard]] SourceLocation place() const;
  /// Reads "12", "k.cl:12" or a function's name. Throws InputError.
  void parse_location(std::string_view text, debug::BreakpointRequest& request) const;

  DebugSession& session;
  debug::Debugger& debugger;
  const bool colour;
  SourceLines sources;

  std::size_t frame = 0;
  bool whole_group = false;
  bool has_quit = false;
  std::optional<debug::Stop> last_stop;
  std::optional<SourceLocation> next_listed;

  std::vector<debug::Write> writes;  ///< From the last `history`.
  std::optional<std::pair<std::size_t, bool>> last_race;
  std::map<int, std::pair<std::string, debug::Format>> displays;

 private:
  void say_line(const std::string& text) const;
  void show_reason(const debug::Stop& stop) const;

  Sink sink_;
  DiagnosticWriter diagnostics_;
  std::optional<debug::RunId> shown_run_;
  std::optional<emulator::WorkItem> shown_focus_;
  std::pair<std::string, std::size_t> shown_call_;  ///< The function and its depth.
};

}  // namespace kernscope::core::cli
