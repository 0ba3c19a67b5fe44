#include "cli/dap/channel.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <csignal>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli::dap {
namespace {

constexpr std::size_t kLongestHeader = 1024;
constexpr std::size_t kLongestMessage = 16 << 20;
constexpr int kDeepestMessage = 64;

/// Unbuffered, because the C library would wait at exit for a stream that another thread is reading.
bool read_exactly(std::string& text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = ::read(STDIN_FILENO, &text[done], text.size() - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

std::size_t content_length(const std::string& header) {
  constexpr std::string_view kField = "content-length:";
  for (const std::string& line : split(lower_case(header), '\n')) {
    if (!line.starts_with(kField)) continue;
    const std::string_view digits = trimmed(std::string_view(line).substr(kField.size()));
    std::size_t length = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), length);
    if (error == std::errc() && end == digits.end() && length <= kLongestMessage) return length;
  }
  throw InputError(fmt::format("a message needs a Content-Length of at most {}, but its header is '{:.80}'",
                               kLongestMessage, trimmed(header)));
}

Json response_to(const Json& request, bool success) {
  return {{"type", "response"},
          {"request_seq", request.at("seq")},
          {"command", request.at("command")},
          {"success", success}};
}

}  // namespace

Channel::Channel() : output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  std::signal(SIGPIPE, SIG_IGN);
}

std::optional<Json> Channel::receive() {
  std::string header;
  for (std::string letter(1, ' '); !header.ends_with("\r\n\r\n") && header.size() < kLongestHeader;
       header += letter) {
    if (read_exactly(letter)) continue;
    if (trimmed(header).empty()) return std::nullopt;
    break;
  }
  std::string body(content_length(header), '\0');
  if (!read_exactly(body)) throw InputError("the input ends inside a message");
  const auto check_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kDeepestMessage) throw InputError("a message is nested too deeply");
    return true;
  };
  Json message = Json::parse(body, check_depth, false);
  if (!message.is_object() || !message["seq"].is_number_integer() ||
      (message["type"] == "request" && !message["command"].is_string()))
    throw InputError(fmt::format("this is no message of the Debug Adapter Protocol: {:.80}", body));
  if (!message["arguments"].is_object()) message["arguments"] = Json::object();
  return message;
}

void Channel::send(Json message) {
  const std::scoped_lock lock(mutex_);
  message["seq"] = ++sent_;
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  // If the client has gone, the input ends too.
  write_all(output_, {fmt::format("Content-Length: {}\r\n\r\n", body.size()), body});
}

void Channel::respond(const Json& request, Json body) {
  Json response = response_to(request, true);
  if (!body.is_null()) response["body"] = std::move(body);
  send(std::move(response));
}

void Channel::refuse(const Json& request, const std::string& message) {
  Json response = response_to(request, false);
  response["message"] = message;
  // Braces in the format would be taken for variables.
  response["body"]["error"] = {{"id", 1}, {"format", "{_text}"}, {"variables", {{"_text", message}}}};
  send(std::move(response));
}

void Channel::announce(const std::string& event, Json body) {
  send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
}

}  // namespace kernscope::core::cli::dap
