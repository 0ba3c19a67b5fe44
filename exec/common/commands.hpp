#pragma once

// One model of a program's commands serves both APIs. A command names those that it must follow, and also
// follows all that the host has waited for. It runs as soon as they have ended, which is nearly always within
// the call that submits it, and its Moment then says what a device would have had to finish first. Streams,
// queues and events are only Frontiers that an API keeps, so any graph of commands can be described.
//
// The host's threads share one Moment, since they may order their calls by means that cannot be seen here.

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "exec/common/gate.hpp"
#include "exec/common/moment.hpp"
#include "model/types/offset_set.hpp"

namespace kernscope::core::exec {

struct Command;
using CommandPtr = std::shared_ptr<Command>;

/// The end of some commands, and of all that they follow.
class Frontier {
 public:
  Frontier() = default;
  explicit Frontier(const CommandPtr& command) { add(command); }

  void add(const CommandPtr& command);
  void add(const Frontier& other);
  bool is_reached();
  /// Of those that have ended.
  const Moment& moment();

 private:
  Moment moment_;
  std::vector<CommandPtr> unfinished_;
};

/// Such as "stream 2", or with a number of 0 "the default stream".
struct QueueName {
  std::string_view noun;
  std::uint64_t number = 0;
};

/// What findings say of a command.
struct Origin {
  static Origin here(QueueName queue, std::string kernel = "") {
    return {current_call(), queue, std::move(kernel), CallStack::here()};
  }

  std::string_view call;
  QueueName queue;
  std::string kernel;
  CallStack caller;
  bool is_blocking = false;  ///< The call returns only once the command has ended.
};

struct Command : std::enable_shared_from_this<Command> {
  using Work = std::function<void(Command&)>;

  /// Gives it a Tick, if it has none yet, once all that it follows is in `moment`.
  Tick take_tick();
  /// For `work`: it ends only with `finish`.
  void stay_open() { is_open = true; }

  Origin origin;
  Moment moment;  ///< From its start. Its own tick is in it.
  std::optional<Tick> tick;
  /// A kernel that it may overlap until it waits for it, though those that follow it follow both.
  CommandPtr overlapped;
  std::uint64_t number = 0;  ///< From `take_number`, when it was submitted.
  bool has_fences = false;
  // Of a launch that has stalled.
  bool may_signal_host = false;
  bool has_signalled = false;  ///< To anyone. It then counts as following all that ends before it does.
  bool has_registered_flag = false;
  OffsetSet hosts_flags;  ///< The addresses that it watches.
  bool is_open = false;
  bool is_done = false;

  // Until it starts.
  Frontier after;
  Work work;
  std::exception_ptr failure;  ///< What `work` has thrown within the call that submitted it.
};

/// `work` owns all that it needs.
CommandPtr submit(Origin origin, Frontier after, Command::Work work, CommandPtr overlapped = nullptr);
/// Ends an open command, and runs those that have waited for it.
void finish(Command& command);
/// The same for one that the host ends, after all that it knows of.
void finish_on_host(Command& command);

/// The host has learnt that these commands have ended.
void tell_host(const Moment& moment);
const Moment& host_moment();
/// Lets other threads in until it is reached, and tells the host.
void wait_for(Frontier frontier);

/// From now on commands may be unordered, so kernels must mark what they touch.
void expect_concurrency();
bool expects_concurrency();
/// They only count up.
std::uint64_t take_number();

/// Whether no command is held back or put aside.
bool is_idle();
/// For freeing what such a command may still use.
void when_idle(std::function<void()> work);

void put_aside(const CommandPtr& command);
const std::vector<CommandPtr>& launches_aside();

}  // namespace kernscope::core::exec
