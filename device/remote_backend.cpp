#include <fmt/format.h>

#include <algorithm>

#include "device/channel.hpp"
#include "device/device.hpp"
#include "device/protocol.hpp"
#include "device/worker_process.hpp"
#include "model/bind_arguments.hpp"
#include "model/build_options.hpp"
#include "model/cuda/ptx_program.hpp"
#include "model/immediate_backend.hpp"
#include "model/language.hpp"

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

  [[nodiscard]] std::string last_words() const { return worker_.last_words(); }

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

class RemoteBackend : public ImmediateBackend {
 public:
  RemoteBackend(Api api, unsigned index, const BackendOptions& options)
      : api_(api),
        connection_(fmt::format("{}:{}", family_of(api), index), options.control),
        opened_(connection_.ask("opening", {{"do", "open"}, {"api", api}, {"index", index}}).header) {}

  [[nodiscard]] DeviceInfo device() const override { return opened_["device"]; }

  BuiltProgram build(const ProgramSource& source) override {
    check_language(source);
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

 protected:
  [[nodiscard]] const Json& opened() const { return opened_; }
  [[nodiscard]] const Connection& connection() const { return connection_; }

  void check_language(const ProgramSource& source) const {
    const Api needed = api_of(source.path);
    if (needed == api_) return;
    throw InputError(fmt::format("{} is for {}, which {} cannot run; use {} or the emulator",
                                 source.path.string(), needed == Api::Cuda ? "CUDA" : "OpenCL", device().name,
                                 family_of(needed)));
  }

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

  Outcome launch_now(const Launch& launch) override { return launch_as(launch.kernel, launch); }

  /// `name` is the kernel's in messages.
  Outcome launch_as(const std::string& name, const Launch& launch) {
    connection_.has_launched = true;
    return connection_.ask(fmt::format("running kernel '{}'", name), {{"do", "launch"}, {"launch", launch}})
        .header["outcome"];
  }

 private:
  Api api_;
  Connection connection_;
  Json opened_;  ///< The worker's answer to "open".
};

/// Compiles here, so that the worker needs only a driver.
class RemoteCudaBackend final : public RemoteBackend {
 public:
  RemoteCudaBackend(unsigned index, const BackendOptions& options)
      : RemoteBackend(Api::Cuda, index, options) {}

  BuiltProgram build(const ProgramSource& source) override {
    check_language(source);
    cuda::PtxProgram program = cuda::load_program(for_this_device(source));
    const ProgramHandle handle =
        RemoteBackend::build({.path = source.path, .text = std::move(program.text)}).handle;
    kernels_[handle] = program.kernels;
    return {handle, std::move(program.kernels), std::move(program.log)};
  }

  using RemoteBackend::release;
  void release(ProgramHandle program) override {
    kernels_.erase(program);
    RemoteBackend::release(program);
  }

 private:
  /// An older GPU cannot load PTX for the default architecture. The user's own -arch comes later, and wins.
  [[nodiscard]] ProgramSource for_this_device(ProgramSource source) const {
    const unsigned architecture = opened()["architecture"];
    if (language_of(source.path) == Language::CudaCpp && architecture < kDefaultCudaArchitecture) {
      source.options.insert(0, fmt::format("-arch=sm_{} ", architecture));
    }
    return source;
  }

  Outcome launch_now(const Launch& launch) override {
    const auto program = kernels_.find(launch.program);
    if (program == kernels_.end()) throw InputError("this program was released, or never existed");
    const KernelSignature& kernel = find_kernel(program->second, launch.kernel, Api::Cuda);
    Launch by_symbol = launch;
    by_symbol.kernel = kernel.symbol;
    try {
      Outcome outcome = launch_as(kernel.name, by_symbol);
      for (Finding& finding : outcome.findings) finding.kernel = kernel.name;
      return outcome;
    } catch (const BackendError& error) {
      // The driver writes failed assertions to standard error, one line for each thread.
      const std::string words = connection().last_words();
      const std::string last_line = words.substr(words.rfind('\n') + 1);
      if (std::string_view(error.what()).ends_with(last_line)) throw;
      throw BackendError(fmt::format("{}\n{}", error.what(), last_line));
    }
  }

  std::map<ProgramHandle, std::vector<KernelSignature>> kernels_;
};

}  // namespace

std::unique_ptr<Backend> open(Api api, unsigned index, const BackendOptions& options) {
  if (api == Api::Cuda) return std::make_unique<RemoteCudaBackend>(index, options);
  return std::make_unique<RemoteBackend>(api, index, options);
}

std::vector<DeviceInfo> list(Api api) {
  return Connection(std::string(family_of(api)), nullptr)
      .ask("listing devices", {{"do", "list"}, {"api", api}})
      .header["devices"];
}

}  // namespace kernscope::device
