#include "library/src/engine.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "library/session/run/backends.hpp"
#include "library/session/run/named_devices.hpp"

namespace kernscope::v1::detail {
namespace {

/// Unlike a thread's id, it is never used again.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t number = ++threads;
  return number;
}

void check(const Options& options, bool is_emulator) {
  constexpr unsigned kMaxThreads = 1024;
  if (options.timeout && !(*options.timeout > 0))
    throw InputError("the option 'timeout' needs a number of seconds above 0");
  if (options.threads > kMaxThreads)
    throw InputError(fmt::format("the option 'threads' is {}, but may be {}", options.threads, kMaxThreads));
  if (!options.device.empty() && !is_emulator)
    throw InputError("the option 'device' sets the emulator's limits; a device has its own");
}

}  // namespace

Engine::Engine(const std::string& name, Options settings)
    : options(std::move(settings)), api(api_of_backend(name)) {
  check(options, is_emulator());
  for (const std::filesystem::path& file : options.suppressions) suppressions.read(file);
  device = open_backend(name, model_options(control));
  info = device->device();
  limits = options.device.empty() ? profile_of(info) : find_profile(options.device);
}

BackendOptions Engine::model_options(RunControl& other_control) const {
  BackendOptions result{.checks = parse_checks(options.checks),
                        .threads = options.threads,
                        .seed = options.seed,
                        .control = &other_control};
  result.checks.nan = options.check_nan;
  return result;
}

const DeviceLimits& Engine::limits_for(Api kernels) const {
  if (const std::optional<DeviceLimits>& known = limits.limits_for(kernels)) return *known;
  throw LimitError(
      fmt::format("device {} has no limits for {}", limits.name, kernels == Api::Cuda ? "CUDA" : "OpenCL"));
}

void Engine::call(const std::function<void()>& work) const {
  const auto command = std::make_shared<Command>();
  command->work = [&](Command&) { work(); };
  executor->submit(command);
  executor->finish(*command);
  if (command->failure) std::rethrow_exception(command->failure->error);
}

void Engine::log_on_host(Activity activity, const std::string& name, double start) {
  if (options.profile) log.add(activity, name, {info.name, fmt::format("thread {}", thread_number())}, start);
}

BackendState::~BackendState() {
  for (const std::string& message : engine->executor->close()) {
    std::fputs("kernscope: error: no wait saw this before its back end closed:\n", stderr);
    std::fprintf(stderr, "%s\n", message.c_str());
  }
  engine->device.reset();
}

std::shared_ptr<const QueueName> BackendState::add_queue(const std::string& name) {
  const std::uint64_t id = ++queues_;
  return std::make_shared<QueueName>(
      QueueName{id, {engine->info.name, name.empty() ? fmt::format("queue {}", id) : name}});
}

std::shared_ptr<const QueueName> BackendState::current_queue() {
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const QueueName>& queue = current_[thread_number()];
  if (!queue) queue = add_queue("");
  return queue;
}

void BackendState::make_current(std::shared_ptr<const QueueName> queue) {
  const std::scoped_lock lock(mutex);
  current_[thread_number()] = std::move(queue);
}

void check_same_backend(const BackendPointer& found, std::string_view subject, const BackendPointer& wanted,
                        std::string_view user) {
  if (found == wanted) return;
  const std::string& name = found->engine->info.name;
  const std::string& other = wanted->engine->info.name;
  throw WrongBackendError(fmt::format("{} belongs to {}, but {} to {}", subject, name, user,
                                      name == other ? other + " as it was opened another time" : other));
}

Event submit(const BackendPointer& backend, const Submit& how, std::vector<std::uint64_t> arrays, Work work) {
  if (how.queue) check_same_backend(state_of(*how.queue)->backend, "the queue", backend, "the command");
  std::shared_ptr<const QueueName> queue = how.queue ? state_of(*how.queue)->name : backend->current_queue();
  auto command = std::make_shared<Command>();
  command->queue = queue->id;
  command->arrays = std::move(arrays);
  for (const Event& event : how.after) command->after.push_back(state_of(event)->command);
  command->work = [queue = std::move(queue), work = std::move(work)](Command& self) {
    work(self, queue->track);
  };
  backend->engine->executor->submit(command);
  return Event(std::make_shared<EventState>(EventState{backend, std::move(command)}));
}

Event submit_copy(const BackendPointer& backend, const Submit& how, const std::string& name,
                  std::vector<std::uint64_t> arrays, std::function<void(Engine&)> work) {
  return submit(backend, how, std::move(arrays),
                [&engine = *backend->engine, label = how.label.empty() ? name : how.label,
                 work = std::move(work)](Command& command, const Track& track) {
                  const double start = seconds_now();
                  work(engine);
                  command.seconds = seconds_now() - start;
                  if (engine.options.profile) engine.log.add(Activity::Copy, label, track, start);
                });
}

}  // namespace kernscope::v1::detail
