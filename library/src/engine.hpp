#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "kernscope/v1/backend.hpp"
#include "library/src/boundary.hpp"
#include "library/src/executor.hpp"
#include "model/backend/event_log.hpp"
#include "model/findings/suppressions.hpp"
#include "model/limits/profile.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::v1::detail {

/// An open back end as commands and memories see it. They may be the last to hold it, on any thread, so it is
/// a BackendState that closes it.
struct Engine {
  Engine(const std::string& name, Options settings);

  [[nodiscard]] bool is_emulator() const { return !api; }
  [[nodiscard]] const DeviceLimits& limits_for(Api kernels) const;
  /// For another back end that is to run as this one does.
  [[nodiscard]] BackendOptions model_options(RunControl& other_control) const;

  /// Does `work` between two commands, and waits for it.
  void call(const std::function<void()>& work) const;
  /// Logs the time from `start` until now as the calling thread's.
  void log_on_host(Activity activity, const std::string& name, double start);

  RunControl control;
  const Options options;
  const std::optional<Api> api;
  const double opened = seconds_now();
  const std::shared_ptr<Executor> executor = std::make_shared<Executor>();
  DeviceInfo info;
  core::DeviceProfile limits;
  Suppressions suppressions;
  EventLog log;
  std::atomic<std::uint64_t> allocated_bytes = 0;

  // Only for commands.
  std::unique_ptr<core::Backend> device;
};

struct Compiled;

/// A queue is only an order and a name, since the executor serves all.
struct QueueName {
  std::uint64_t id = 0;
  Track track;
};

/// What the user's handles keep alive.
struct BackendState : Immovable {
  explicit BackendState(std::shared_ptr<Engine> opened) : engine(std::move(opened)) {}
  ~BackendState();

  std::shared_ptr<const QueueName> add_queue(const std::string& name);
  std::shared_ptr<const QueueName> current_queue();
  void make_current(std::shared_ptr<const QueueName> queue);

  const std::shared_ptr<Engine> engine;
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Compiled>> programs;  ///< By a hash of all that a build depends on.

 private:
  std::atomic<std::uint64_t> queues_ = 0;
  std::map<std::uint64_t, std::shared_ptr<const QueueName>> current_;  ///< By thread.
};

using BackendPointer = std::shared_ptr<BackendState>;

struct QueueState {
  BackendPointer backend;
  std::shared_ptr<const QueueName> name;
};

struct EventState {
  BackendPointer backend;
  std::shared_ptr<Command> command;
};

/// Throws WrongBackendError unless they are one. The subjects are such as "array 'x'" and "kernel 'k'".
void check_same_backend(const BackendPointer& found, std::string_view subject, const BackendPointer& wanted,
                        std::string_view user);

using Work = std::function<void(Command&, const Track&)>;

/// `arrays` are the ids of the memories that `work` uses.
Event submit(const BackendPointer& backend, const Submit& how, std::vector<std::uint64_t> arrays, Work work);
/// The same for work that a profile shows as a copy called `name`.
Event submit_copy(const BackendPointer& backend, const Submit& how, const std::string& name,
                  std::vector<std::uint64_t> arrays, std::function<void(Engine&)> work);

}  // namespace kernscope::v1::detail
