#include <deque>

#include "emulator/debugger/values/values.hpp"

namespace kernscope::core::emulator::debug {
namespace {

constexpr std::size_t kMostKept = 1000;

class Chronicler final : public Watcher {
 public:
  Chronicler(Watched& watched, Time present) : watched_(watched), present_(present) {}

  bool wants_touches() override { return true; }
  std::uint64_t first_of_interest(GroupRange groups) override { return watched_.first_of_interest(groups); }

  bool allows_whole_round() override { return false; }

  bool before(const Action& action) override {
    watched_.prepare(action);
    return false;
  }

  bool after(const Action& action, const Effects& effects) override {
    const std::optional<Contact> contact = watched_.contact_in(action, effects);
    if (!contact) return false;
    const bool by_group = action.kind != Action::Kind::Run;
    if (++total > kMostKept) writes.pop_front();
    writes.push_back({.run = effects.before.run,
                      .who = contact->who,
                      .where = contact->where,
                      .element = watched_.name_at(contact->offset),
                      .value = watched_.value_at(contact->offset),
                      .is_ahead = effects.before >= present_,
                      .step = action.group->steps_of(contact->who.item) - (by_group ? 0 : 1),
                      .by_group = by_group});
    return false;
  }

  std::deque<Write> writes;
  std::uint64_t total = 0;

 private:
  Watched& watched_;
  Time present_;
};

}  // namespace

History find_writes(Timeline& timeline, Watched& watched) {
  const Time present = timeline.now();
  const std::optional<RunId> run = watched.run();
  const Time end = run ? std::min(timeline.horizon(), Time{timeline.run_after(*run)}) : timeline.horizon();
  Chronicler chronicler(watched, present);

  timeline.travel({run.value_or(RunId{})});
  const Timeline::Ending ending = timeline.run(chronicler, end);
  timeline.travel(present);
  if (ending == Timeline::Ending::Interrupted) throw InputError("interrupted");
  return {{chronicler.writes.begin(), chronicler.writes.end()}, chronicler.total};
}

}  // namespace kernscope::core::emulator::debug
