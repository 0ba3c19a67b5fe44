#pragma once

#include <string>

#include "device/client/worker_process.hpp"
#include "device/common/channel.hpp"

namespace kernscope::core::device {

/// Requests to one worker. Its death, a lost connection, or a stop while it is busy becomes a BackendError.
class Connection {
 public:
  /// `name` is the device's in messages.
  Connection(std::string name, WorkerRoute route, const RunControl* control);

  /// `doing` completes "... while " in a message.
  Message ask(const std::string& doing, const Json& request, std::span<const std::byte> payload = {});

  [[nodiscard]] bool is_remote() const { return !route_.via.empty(); }
  [[nodiscard]] std::string last_words() const { return worker_.last_words(); }

  bool has_launched = false;

 private:
  void check_stop();
  [[noreturn]] void fail(std::string_view advice);

  std::string name_;
  WorkerRoute route_;
  const RunControl* control_;
  std::string doing_ = "starting";
  WorkerProcess worker_;
  Channel channel_;
};

}  // namespace kernscope::core::device
