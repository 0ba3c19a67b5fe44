#include "exec/common/commands.hpp"

#include <list>
#include <utility>

#include "exec/common/history.hpp"
#include "exec/common/session.hpp"

namespace kernscope::core::exec {
namespace {

/// With more commands than this unordered, a new one counts as following the oldest.
constexpr std::size_t kMostChains = 128;

struct Commands {
  std::vector<std::uint64_t> chains;  ///< The time of each one's last command.
  std::uint64_t time = 0;
  Moment host;
  std::list<CommandPtr> held;  ///< In the order of their submission, so each depends only on earlier ones.
  std::vector<CommandPtr> aside;
  std::vector<std::function<void()>> for_idle_time;
  bool expects_concurrency = false;
};

Commands& commands() {
  static auto* const instance = new Commands;
  return *instance;
}

void end(Command& command) {
  command.is_done = true;
  command.overlapped = nullptr;
  std::erase_if(commands().aside, [&](const CommandPtr& other) { return other.get() == &command; });
  for (const CommandPtr& other : commands().aside) {
    if (other->has_signalled) other->moment.add(command.moment);
  }
  wake_waiters();
}

void start(Command& command) {
  command.moment.add(command.after.moment());
  command.after = {};
  if (const CommandPtr earlier = command.overlapped) {
    if (!earlier->tick || command.moment.covers(*earlier->tick)) command.overlapped = nullptr;
    command.moment.add(earlier->moment);
  }
  try {
    if (const Command::Work work = std::exchange(command.work, nullptr)) work(command);
  } catch (...) {
    command.failure = std::current_exception();
    command.is_open = false;
  }
  if (!command.is_open) end(command);
}

bool is_ready(Command& command) {
  return command.after.is_reached() && (!command.overlapped || command.overlapped->is_done);
}

void run_held_commands() {
  std::list<CommandPtr>& held = commands().held;
  for (auto next = held.begin(); next != held.end();) {
    if (!is_ready(**next)) {
      ++next;
      continue;
    }
    start(**next);
    report_late_failure((*next)->origin.call, std::exchange((*next)->failure, nullptr));
    next = held.erase(next);
  }
  if (!is_idle()) return;
  for (const auto& work : std::exchange(commands().for_idle_time, {})) work();
}

}  // namespace

void Frontier::add(const CommandPtr& command) {
  if (command->is_done) {
    moment_.add(command->moment);
    return;
  }
  // Whenever the list would have to grow, so that it is never much longer than it needs to be.
  if (unfinished_.size() == unfinished_.capacity()) moment();
  unfinished_.push_back(command);
}

void Frontier::add(const Frontier& other) {
  moment_.add(other.moment_);
  for (const CommandPtr& command : other.unfinished_) add(command);
}

const Moment& Frontier::moment() {
  std::erase_if(unfinished_, [this](const CommandPtr& command) {
    if (command->is_done) moment_.add(command->moment);
    return command->is_done;
  });
  return moment_;
}

bool Frontier::is_reached() {
  // The latest is the likeliest to be unfinished.
  if (!unfinished_.empty() && !unfinished_.back()->is_done) return false;
  moment();
  return unfinished_.empty();
}

Tick Command::take_tick() {
  if (tick) return *tick;
  std::vector<std::uint64_t>& chains = commands().chains;
  std::size_t chosen = chains.size();
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    if (moment.covers(Tick{chain, chains[chain]}) &&
        (chosen == chains.size() || chains[chain] > chains[chosen]))
      chosen = chain;
  }
  if (chosen == kMostChains) {
    chosen = std::ranges::min_element(chains) - chains.begin();
    static const auto& text = *new std::string(fmt::format(
        "more than {} commands were unordered at once, so races between distant ones may be missed",
        kMostChains));
    session().note(text);
  }
  if (chosen == chains.size()) chains.push_back(0);
  chains[chosen] = take_number();
  moment.add(tick.emplace(Tick{chosen, chains[chosen]}));
  return *tick;
}

CommandPtr submit(Origin origin, Frontier after, Command::Work work, CommandPtr overlapped) {
  auto command = std::make_shared<Command>();
  command->origin = std::move(origin);
  command->moment = commands().host;
  command->overlapped = std::move(overlapped);
  command->number = take_number();
  command->after = std::move(after);
  command->work = std::move(work);
  if (is_ready(*command)) {
    start(*command);
  } else {
    commands().held.push_back(command);
  }
  return command;
}

void finish(Command& command) {
  end(command);
  run_held_commands();
}

void finish_on_host(Command& command) {
  command.moment.add(commands().host);
  finish(command);
}

void tell_host(const Moment& moment) {
  if (commands().host.covers(moment)) return;
  commands().host.add(moment);
  forget_ended_commands();
}

const Moment& host_moment() { return commands().host; }

void wait_for(Frontier frontier) {
  wait_until([&] { return frontier.is_reached(); });
  tell_host(frontier.moment());
}

void expect_concurrency() { commands().expects_concurrency = true; }
bool expects_concurrency() { return commands().expects_concurrency; }
std::uint64_t take_number() { return ++commands().time; }

bool is_idle() { return commands().held.empty() && commands().aside.empty(); }

void when_idle(std::function<void()> work) {
  if (is_idle()) {
    work();
  } else {
    commands().for_idle_time.push_back(std::move(work));
  }
}

void put_aside(const CommandPtr& command) {
  command->stay_open();
  commands().aside.push_back(command);
}

const std::vector<CommandPtr>& launches_aside() { return commands().aside; }

}  // namespace kernscope::core::exec
