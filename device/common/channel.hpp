#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>

#include "model/types/array.hpp"

namespace kernscope::core::device {

using Json = nlohmann::json;

struct Message {
  Json header;
  Bytes payload;
};

/// The other side has gone, or has sent something that is not a message.
class ChannelClosed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Messages over a socket or a pair of pipes, which it does not own. A message is the two sizes as 64-bit
/// numbers, the header in MessagePack and the payload.
class Channel {
 public:
  /// `while_waiting` is called every few milliseconds when nothing moves, and may throw.
  Channel(int input, int output, std::function<void()> while_waiting = {})
      : input_(input), output_(output), while_waiting_(std::move(while_waiting)) {}

  void send(const Json& header, std::span<const std::byte> payload = {}) const;
  [[nodiscard]] Message receive() const;
  /// Receives the answer to "hello". Login scripts may have printed before the worker started, so it skips to
  /// the bytes with which every version's answer begins.
  [[nodiscard]] int receive_version() const;

 private:
  void wait_for(int descriptor, short event) const;
  void write_all(std::span<const std::byte> bytes) const;
  void read_all(std::span<std::byte> bytes) const;

  int input_;
  int output_;
  std::function<void()> while_waiting_;
};

}  // namespace kernscope::core::device
