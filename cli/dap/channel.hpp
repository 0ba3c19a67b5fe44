#pragma once

#include <nlohmann/json.hpp>

#include <mutex>
#include <optional>
#include <string>

#include "model/support/files.hpp"

namespace kernscope::core::cli::dap {

using Json = nlohmann::json;

/// The Debug Adapter Protocol's messages on the standard streams. One thread reads; any may send.
class Channel {
 public:
  /// From now on, anything else that is written to standard output goes to standard error.
  Channel();

  /// Nothing at the end of the input. Throws InputError if the stream is not the protocol's.
  static std::optional<Json> receive();

  void respond(const Json& request, Json body);
  void refuse(const Json& request, const std::string& message);
  void announce(const std::string& event, Json body = Json::object());

 private:
  void send(Json message);

  Descriptor output_;
  std::mutex mutex_;
  std::int64_t sent_ = 0;
};

}  // namespace kernscope::core::cli::dap
