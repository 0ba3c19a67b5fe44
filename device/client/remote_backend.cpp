#include <fmt/format.h>

#include <algorithm>

#include "device/client/connection.hpp"
#include "device/common/device.hpp"
#include "device/common/protocol.hpp"
#include "model/backend/backend.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/source/build_options.hpp"
#include "model/source/included_files.hpp"
#include "model/support/language.hpp"

namespace kernscope::core::device {
namespace {

ProgramSource with_absolute_paths(ProgramSource source) {
  source.path = std::filesystem::absolute(source.path);
  source.folder = std::filesystem::absolute(source.folder / ".");
  for (ProgramSource& other : source.linked) other = with_absolute_paths(other);
  return source;
}

class RemoteBackend : public Backend {
 public:
  RemoteBackend(Api api, unsigned index, const BackendOptions& options)
      : api_(api),
        connection_(fmt::format("{}:{}", family_of(api), index), options.route, options.control),
        opened_(connection_.ask("opening", {{"do", "open"}, {"api", api}, {"index", index}}).header) {}

  [[nodiscard]] DeviceInfo device() const override {
    DeviceInfo info = opened_["device"];
    if (connection_.is_remote()) info.name.insert(0, "remote ");
    return info;
  }

  BuiltProgram build(const ProgramSource& source) override {
    check_language(source);
    Json request{{"do", "build"}, {"source", source}};
    if (connection_.is_remote() && api_ == Api::OpenCL) {
      request["source"] = with_absolute_paths(source);
      request["files"] = Json::object();
      for (const IncludedFile& file : included_files(source))
        request["files"][file.path.string()] = file.text;
    }
    return connection_.ask("compiling " + source.path.string(), request).header["program"];
  }

  BufferHandle create_buffer(const BufferDescription& description) override {
    return connection_.ask("making a buffer", {{"do", "create_buffer"}, {"description", description}})
        .header["buffer"];
  }

  BufferHandle find_variable(ProgramHandle program, const BufferDescription& description) override {
    const Json request{{"do", "find_variable"}, {"program", program}, {"description", description}};
    return connection_.ask("finding a variable", request).header["buffer"];
  }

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

  void write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    for (std::uint64_t done = 0; done < data.size(); done += kMaxPayloadBytes) {
      connection_.ask("writing a buffer", {{"do", "write"}, {"buffer", buffer}, {"offset", offset + done}},
                      data.subspan(done, std::min(kMaxPayloadBytes, data.size() - done)));
    }
  }

  void read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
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

  void copy(const BufferCopy& copy) override {
    if (copy.size != 0) connection_.ask("copying a buffer", {{"do", "copy"}, {"copy", copy}});
  }

  Outcome launch(const Launch& launch) override { return launch_as(launch.kernel, launch); }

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
    const BuiltProgram built = RemoteBackend::build({.path = source.path, .text = std::move(program.text)});
    for (KernelSignature& kernel : program.kernels) {
      const auto twin = std::ranges::find(built.kernels, kernel.symbol, &KernelSignature::symbol);
      if (twin == built.kernels.end()) continue;
      kernel.device_group_size = twin->device_group_size;
      kernel.registers = twin->registers;
    }
    kernels_[built.handle] = program.kernels;
    return {built.handle, std::move(program.kernels), std::move(program.log)};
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

  Outcome launch(const Launch& launch) override {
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

std::vector<DeviceInfo> list(Api api, const WorkerRoute& route) {
  return Connection(std::string(family_of(api)), route, nullptr)
      .ask("listing devices", {{"do", "list"}, {"api", api}})
      .header["devices"];
}

}  // namespace kernscope::core::device
