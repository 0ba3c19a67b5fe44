#include <algorithm>

#include "kernscope/v1/backend.hpp"
#include "library/src/engine.hpp"

namespace kernscope::v1 {
namespace {

using detail::Command;

const Command& finish(const Event& event) {
  const auto& [backend, command] = *state_of(event);
  if (command->is_done) return *command;
  const double start = seconds_now();
  command->executor->finish(*command);
  backend->engine->log_on_host(Activity::Wait, "wait", start);
  return *command;
}

/// For a caller that asks for the results, findings are no error.
const Command& results_of(const Event& event) {
  const Command& command = finish(event);
  if (command.failure && command.findings.empty()) {
    command.failure->is_reported = true;
    std::rethrow_exception(command.failure->error);
  }
  return command;
}

void wait_for_all(detail::Engine& engine, const std::function<bool(const Command&)>& concerns) {
  const double start = seconds_now();
  const std::uint64_t last = engine.executor->finish_all();
  engine.log_on_host(Activity::Wait, "wait", start);
  engine.executor->throw_unreported(last, concerns);
}

Queue queue_of(const detail::BackendPointer& backend, std::shared_ptr<const detail::QueueName> name) {
  return Queue(std::make_shared<detail::QueueState>(detail::QueueState{backend, std::move(name)}));
}

}  // namespace

bool Event::is_done() const { return state_of(*this)->command->is_done; }

void Event::wait() const {
  const Command& command = finish(*this);
  command.executor->throw_unreported(command.number, [&](const Command& earlier) {
    return earlier.queue == command.queue ||
           std::ranges::find_first_of(earlier.arrays, command.arrays) != earlier.arrays.end();
  });
  if (command.failure) std::rethrow_exception(command.failure->error);
}

std::vector<Finding> Event::findings() const {
  const Command& command = results_of(*this);
  if (command.failure) command.failure->is_reported = true;
  return command.findings;
}

std::string Event::output() const { return results_of(*this).output; }

double Event::seconds() const { return results_of(*this).seconds; }

void wait(const std::vector<Event>& events) {
  for (const Event& event : events) finish(event);
  for (const Event& event : events) event.wait();
}

Backend Queue::backend() const { return Backend(state_of(*this)->backend); }

void Queue::make_current() const { state_of(*this)->backend->make_current(state_of(*this)->name); }

void Queue::wait() const {
  const detail::QueueState& queue = *state_of(*this);
  wait_for_all(*queue.backend->engine,
               [&](const Command& command) { return command.queue == queue.name->id; });
}

Queue Backend::queue() const { return queue_of(state_of(*this), state_of(*this)->current_queue()); }

Queue Backend::new_queue(const std::string& name) const {
  return queue_of(state_of(*this), state_of(*this)->add_queue(name));
}

void Backend::wait() const {
  wait_for_all(*state_of(*this)->engine, [](const Command&) { return true; });
}

}  // namespace kernscope::v1
