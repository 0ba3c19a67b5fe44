#pragma once

#include "emulator/debugger/replay/search.hpp"
#include "emulator/debugger/stepping/advance.hpp"

namespace kernscope::core::emulator::debug {

/// Moves the timeline and the focus, as Debugger's calls of the same names say.
class Navigator {
 public:
  Navigator(const Environments& environments, Breakpoints& breakpoints, FindingList& findings,
            std::function<void(std::string_view)> print)
      : environments_(environments),
        timeline_(environments.timeline),
        breakpoints_(breakpoints),
        findings_(findings),
        print_(std::move(print)) {}

  [[nodiscard]] std::optional<WorkItem> focus() const { return focus_; }

  Stop move(const Move& move);
  Stop go_to(RunId run);
  Stop go_to(WorkItem who);
  Stop go_to(const Write& write);
  Stop go_to(const FindingList::Entry& entry, bool other_side);

  /// Runs `motion`, and comes back if that throws.
  Stop undoing_failure(const std::function<Stop()>& motion);

 private:
  /// A step forwards, which its reverse undoes exactly.
  struct Footprint {
    Position from;
    Position to;
    Motion motion;
  };

  [[nodiscard]] Position position() const { return {timeline_.now(), focus_}; }
  void stand_at(const Position& position);
  void mark_shown(bool whole_group);

  Stop forwards(const Move& move);
  Stop step_forwards(const Move& move, WorkItem who);
  Stop enter_next_item(Breakpoints* breakpoints);
  Stop advance(Advance::Orders orders, std::optional<Time> limit = {});
  Stop report_failed_launch();
  /// A watchpoint's stop leaves the timeline after the access.
  Stop stop_for(const Hit& hit);

  Stop backwards(const Move& move);
  Stop step_backwards(const Move& move);
  Stop continue_backwards();
  /// Throws InputError with that complaint if it is not found.
  Stop seek(const Query& query, RunId run, const std::string& complaint);

  const Environments& environments_;
  Timeline& timeline_;
  Breakpoints& breakpoints_;
  FindingList& findings_;
  std::function<void(std::string_view)> print_;
  std::optional<WorkItem> focus_;
  Shown shown_;
  std::vector<Footprint> trail_;
};

}  // namespace kernscope::core::emulator::debug
