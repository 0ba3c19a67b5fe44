#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/backend/backend.hpp"
#include "model/support/handle_table.hpp"

namespace kernscope::core {

/// Queues and events for a back end that carries out each command as it is submitted.
class ImmediateBackend : public Backend {
 public:
  using Backend::release;

  QueueHandle create_queue() final { return queues_.add({}); }
  void release(QueueHandle queue) final { queues_.take(queue); }

  EventHandle write(QueueHandle queue, BufferHandle buffer, std::uint64_t offset,
                    std::span<const std::byte> data) final {
    queues_.at(queue);
    write_now(buffer, offset, data);
    return events_.add({});
  }

  EventHandle read(QueueHandle queue, BufferHandle buffer, std::uint64_t offset,
                   std::span<std::byte> data) final {
    queues_.at(queue);
    read_now(buffer, offset, data);
    return events_.add({});
  }

  EventHandle copy(QueueHandle queue, const BufferCopy& copy) final {
    queues_.at(queue);
    if (copy.size != 0) copy_now(copy);
    return events_.add({});
  }

  EventHandle launch(QueueHandle queue, const Launch& launch) final {
    queues_.at(queue);
    return events_.add(launch_now(launch));
  }

  Outcome wait(EventHandle event) final { return events_.take(event); }

 protected:
  virtual void write_now(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) = 0;
  virtual void read_now(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) = 0;
  virtual void copy_now(const BufferCopy& copy) = 0;
  virtual Outcome launch_now(const Launch& launch) = 0;

 private:
  HandleTable<QueueHandle, std::monostate> queues_{"queue"};
  HandleTable<EventHandle, Outcome> events_{"event"};
};

}  // namespace kernscope::core
