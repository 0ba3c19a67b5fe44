#include "device/client/connection.hpp"

#include <fmt/format.h>

#include "device/common/protocol.hpp"

namespace kernscope::core::device {

Connection::Connection(std::string name, WorkerRoute route, const RunControl* control)
    : name_(std::move(name)),
      route_(std::move(route)),
      control_(control),
      worker_(route_),
      channel_(worker_.socket(), worker_.socket(), [this] { check_stop(); }) {
  int version = 0;
  try {
    channel_.send({{"do", "hello"}, {"version", kProtocolVersion}});
    version = channel_.receive_version();
  } catch (const ChannelClosed&) {
    fail(is_remote() ? "; if kernscope-worker has another path there, give it with --worker" : "");
  }
  if (version != kProtocolVersion) {
    throw BackendError(fmt::format("the device worker speaks protocol {}, but this Kernscope speaks {}",
                                   version, kProtocolVersion));
  }
}

Message Connection::ask(const std::string& doing, const Json& request, std::span<const std::byte> payload) {
  doing_ = doing;
  check_stop();
  Message answer;
  try {
    channel_.send(request, payload);
    answer = channel_.receive();
  } catch (const ChannelClosed&) {
    if (!has_launched) fail("");
    fail(is_remote() ? "; if the link is sound, the kernel crashed the worker"
                     : "; run the kernel in the emulator to look for the fault");
  }
  const std::string error = answer.header.value("error", "");
  const std::string message = answer.header.value("message", "");
  if (error == "compile") throw CompileError(request["source"]["path"], message);
  if (error == "input") throw InputError(message);
  if (!error.empty()) throw BackendError(message);
  return answer;
}

void Connection::check_stop() {
  const CancelReason reason = control_ != nullptr ? control_->cancel.load() : CancelReason::None;
  if (reason == CancelReason::None) return;
  worker_.stop();
  throw BackendError(
      fmt::format("device {} {} while {}, and was stopped", name_,
                  reason == CancelReason::Interrupt ? "was interrupted" : "reached the time limit", doing_));
}

void Connection::fail(std::string_view advice) {
  check_stop();  // Ctrl-C reaches a wrapper too.
  const std::string ending = worker_.stop();
  const std::string what =
      is_remote() ? fmt::format("the connection to device {} was lost while {}: '{}' ended with {}", name_,
                                doing_, fmt::join(route_.via, " "), ending)
                  : fmt::format("device {} crashed with {} while {}", name_, ending, doing_);
  const std::string words = last_words();
  throw BackendError(fmt::format("{}{}{}", what, advice, words.empty() ? "" : "\n" + words));
}

}  // namespace kernscope::core::device
