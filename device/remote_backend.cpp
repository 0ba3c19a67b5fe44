#include <fmt/format.h>

#include <algorithm>

#include "device/channel.hpp"
#include "device/device.hpp"
#include "device/protocol.hpp"
#include "device/worker_process.hpp"
#include "model/immediate_backend.hpp"

namespace kernscope::device {
namespace {

/// Requests to one worker. Its death, or a stop while it is busy, becomes a BackendError.
class Connection {
 public:
  Connection(std::string name, const RunControl* control)
      : name_(std::move(name)),
        control_(control),
        channel_(worker_.socket(), worker_.socket(), [this] { check_stop(); }) {
    const Json version = ask("starting", {{"do", "hello"}, {"version", kProtocolVersion}}).header["version"];
    if (version != kProtocolVersion) {
      throw BackendError(fmt::format("the device worker speaks protocol {}, but this Kernscope speaks {}",
                                     version.dump(), kProtocolVersion));
    }
  }

  /// `doing` completes "... while " in a message.
  Message ask(const std::string& doing, const Json& request, std::span<const std::byte> payload = {}) {
    doing_ = doing;
    check_stop();
    Message answer;
    try {
      channel_.send(request, payload);
      answer = channel_.receive();
    } catch (const ChannelClosed&) {
      const std::string ending = worker_.stop();
      const std::string words = worker_.last_words();
      throw BackendError(
          fmt::format("device {} crashed with {} while {}{}{}", name_, ending, doing_,
                      has_launched ? "; run the kernel in the emulator to look for the fault" : "",
                      words.empty() ? "" : "\n" + words));
    }
    const std::string error = answer.header.value("error", "");
    const std::string message = answer.header.value("message", "");
    if (error == "compile") throw CompileError(request["source"]["path"], message);
    if (error == "input") throw InputError(message);
    if (!error.empty()) throw BackendError(message);
    return answer;
  }

  bool has_launched = false;

 private:
  void check_stop() {
    const StopReason reason = control_ != nullptr ? control_->stop.load() : StopReason::None;
    if (reason == StopReason::None) return;
    worker_.stop();
    throw BackendError(
        fmt::format("device {} {} while {}, and was stopped", name_,
                    reason == StopReason::Interrupt ? "was interrupted" : "reached the time limit", doing_));
  }

  std::string name_;
  const RunControl* control_;
  std::string doing_;
  WorkerProcess worker_;
  Channel channel_;
};

class RemoteBackend final : public ImmediateBackend {
 public:
  RemoteBackend(unsigned index, const BackendOptions& options)
      : connection_(fmt::format("opencl:{}", index), options.control),
        info_(connection_.ask("opening", {{"do", "open"}, {"index", index}}).header["device"]) {}

  [[nodiscard]] DeviceInfo device() const override { return info_; }

  BuiltProgram build(const ProgramSource& source) override {
    return connection_.ask("compiling " + source.path.string(), {{"do", "build"}, {"source", source}})
        .header["program"];
  }

  BufferHandle create_buffer(const BufferDescription& description) override {
    return connection_.ask("making a buffer", {{"do", "create_buffer"}, {"description", description}})
        .header["buffer"];
  }

  BufferHandle find_variable(ProgramHandle program, const BufferDescription& description) override {
    const Json request{{"do", "find_variable"}, {"program", program}, {"description", description}};
    return connection_.ask("finding a variable", request).header["buffer"];
  }

  using ImmediateBackend::release;
  void release(ProgramHandle program) override {
    connection_.ask("releasing a program", {{"do", "release"}, {"program", program}});
  }
  void release(BufferHandle buffer) override {
    connection_.ask("releasing a buffer", {{"do", "release"}, {"buffer", buffer}});
  }

 private:
  void write_now(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    for (std::uint64_t done = 0; done < data.size(); done += kMaxPayloadBytes) {
      connection_.ask("writing a buffer", {{"do", "write"}, {"buffer", buffer}, {"offset", offset + done}},
                      data.subspan(done, std::min(kMaxPayloadBytes, data.size() - done)));
    }
  }

  void read_now(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    for (std::uint64_t done = 0; done < data.size(); done += kMaxPayloadBytes) {
      const std::uint64_t size = std::min(kMaxPayloadBytes, data.size() - done);
      const Message answer =
          connection_.ask("reading a buffer",
                          {{"do", "read"}, {"buffer", buffer}, {"offset", offset + done}, {"size", size}});
      if (answer.payload.size() != size)
        throw BackendError("the device worker returned the wrong number of bytes");
      std::ranges::copy(answer.payload, &data[done]);
    }
  }

  Outcome launch_now(const Launch& launch) override {
    connection_.has_launched = true;
    return connection_
        .ask(fmt::format("running kernel '{}'", launch.kernel), {{"do", "launch"}, {"launch", launch}})
        .header["outcome"];
  }

  Connection connection_;
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Backend> open_opencl(unsigned index, const BackendOptions& options) {
  return std::make_unique<RemoteBackend>(index, options);
}

std::vector<DeviceInfo> list_opencl() {
  return Connection("opencl", nullptr).ask("listing devices", {{"do", "list"}}).header["devices"];
}

}  // namespace kernscope::device
