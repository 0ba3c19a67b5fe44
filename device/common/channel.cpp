#include "device/common/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "device/common/protocol.hpp"

namespace kernscope::core::device {
namespace {

constexpr int kPollMilliseconds = 20;
constexpr std::uint64_t kMaxHeaderBytes = 1 << 28;

/// MessagePack is parsed by recursion.
class DepthCheck : public nlohmann::detail::json_sax_acceptor<Json> {
 public:
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the parser is a template of this class.
  bool start_object(std::size_t /*size*/) { return ++depth_ <= kMaxDepth; }
  bool start_array(std::size_t /*size*/) { return ++depth_ <= kMaxDepth; }
  bool end_object() { return depth_-- > 0; }
  bool end_array() { return depth_-- > 0; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  static bool binary(Json::binary_t& /*bytes*/) { return true; }

 private:
  static constexpr int kMaxDepth = 64;
  int depth_ = 0;
};

std::size_t moved(ssize_t count) {
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  if (count <= 0) throw ChannelClosed("the connection was lost");
  return static_cast<std::size_t>(count);
}

}  // namespace

void Channel::wait_for(int descriptor, short event) const {
  pollfd request{.fd = descriptor, .events = event};
  while (::poll(&request, 1, while_waiting_ ? kPollMilliseconds : -1) <= 0) {
    if (while_waiting_) while_waiting_();
  }
}

void Channel::write_all(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    wait_for(output_, POLLOUT);
    ssize_t count = ::send(output_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno == ENOTSOCK) count = ::write(output_, bytes.data(), bytes.size());
    bytes = bytes.subspan(moved(count));
  }
}

void Channel::read_all(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    wait_for(input_, POLLIN);
    bytes = bytes.subspan(moved(::read(input_, bytes.data(), bytes.size())));
  }
}

void Channel::send(const Json& header, std::span<const std::byte> payload) const {
  const std::vector<std::uint8_t> packed = Json::to_msgpack(header);
  const std::array<std::uint64_t, 2> sizes{packed.size(), payload.size()};
  write_all(std::as_bytes(std::span(sizes)));
  write_all(std::as_bytes(std::span(packed)));
  write_all(payload);
}

int Channel::receive_version() const {
  constexpr std::string_view kAnswer = "\x81\xa7version";
  constexpr std::size_t kMostSkipped = 1 << 16;
  for (std::string seen; seen.size() < kMostSkipped;) {
    char next = 0;
    read_all(std::as_writable_bytes(std::span(&next, 1)));
    if (seen.ends_with(kAnswer)) return static_cast<unsigned char>(next);
    seen += next;
  }
  throw ChannelClosed("a message was garbled");
}

Message Channel::receive() const {
  std::array<std::uint64_t, 2> sizes{};
  read_all(std::as_writable_bytes(std::span(sizes)));
  if (sizes[0] > kMaxHeaderBytes || sizes[1] > kMaxPayloadBytes) throw ChannelClosed("a message was garbled");
  std::vector<std::uint8_t> packed(sizes[0]);
  read_all(std::as_writable_bytes(std::span(packed)));
  if (DepthCheck check; !Json::sax_parse(packed, &check, Json::input_format_t::msgpack))
    throw ChannelClosed("a message was garbled");
  Message message{Json::from_msgpack(packed, true, false), Bytes(sizes[1])};
  if (!message.header.is_object()) throw ChannelClosed("a message was garbled");
  read_all(message.payload);
  return message;
}

}  // namespace kernscope::core::device
