// kernscope-worker: runs one real device for a parent that speaks protocol.hpp on its standard streams.

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "device/common/channel.hpp"
#include "device/common/protocol.hpp"
#include "device/common/staged_files.hpp"
#include "device/cuda/devices.hpp"
#include "device/opencl/devices.hpp"

namespace kernscope::core::device {
namespace {

constexpr off_t kMaxPrintedBytes = 16 << 20;

/// What kernels have printed since the last call. Standard output is a file in memory.
std::string take_printed_text() {
  std::fflush(stdout);
  std::string text(
      static_cast<std::size_t>(std::clamp<off_t>(::lseek(STDOUT_FILENO, 0, SEEK_END), 0, kMaxPrintedBytes)),
      '\0');
  text.resize(
      static_cast<std::size_t>(std::max<ssize_t>(::pread(STDOUT_FILENO, text.data(), text.size(), 0), 0)));
  if (::ftruncate(STDOUT_FILENO, 0) == 0) ::lseek(STDOUT_FILENO, 0, SEEK_SET);
  return text;
}

template <class Device>
Json infos_of(const std::vector<Device>& devices) {
  Json infos = Json::array();
  for (const Device& device : devices) infos.push_back(device.info);
  return infos;
}

class Server {
 public:
  Message answer(const Message& request) {
    try {
      Message reply{Json::object()};
      carry_out(request.header, request.payload, reply);
      return reply;
    } catch (const CompileError& error) {
      return {{{"error", "compile"}, {"message", error.log()}}};
    } catch (const InputError& error) {
      return {{{"error", "input"}, {"message", error.what()}}};
    } catch (const std::exception& error) {
      return {{{"error", "backend"}, {"message", error.what()}}};
    }
  }

 private:
  void carry_out(const Json& request, const Bytes& payload, Message& reply) {
    const std::string command = request.at("do");
    if (command == "hello") {
      reply.header["version"] = kProtocolVersion;
    } else if (command == "list") {
      reply.header["devices"] =
          request.at("api") == Api::Cuda ? infos_of(cuda::find_devices()) : infos_of(opencl::find_devices());
    } else if (command == "open") {
      open(request.at("api"), request.at("index"), reply);
    } else if (backend_) {
      use_backend(command, request, payload, reply);
    } else {
      throw BackendError("the worker has no open device");
    }
  }

  void open(Api api, unsigned index, Message& reply) {
    backend_ = api == Api::Cuda ? cuda::open(index) : opencl::open(index);
    reply.header["device"] = backend_->device();
    if (api == Api::Cuda) reply.header["architecture"] = cuda::find_devices().at(index).architecture;
  }

  BuiltProgram build(const Json& request) {
    ProgramSource source = request.at("source");
    if (!request.contains("files")) return backend_->build(source);
    const StagedFiles staged(request.at("files").get<std::map<std::string, std::string>>());
    source.root = staged.root();
    for (ProgramSource& other : source.linked) other.root = staged.root();
    try {
      BuiltProgram program = backend_->build(source);
      program.log = staged.restore_paths(program.log);
      return program;
    } catch (const CompileError& error) {
      throw CompileError(source.path.string(), staged.restore_paths(error.log()));
    }
  }

  void use_backend(const std::string& command, const Json& request, const Bytes& payload, Message& reply) {
    Backend& backend = *backend_;
    if (command == "build") {
      reply.header["program"] = build(request);
    } else if (command == "create_buffer") {
      reply.header["buffer"] = backend.create_buffer(request.at("description"));
    } else if (command == "find_variable") {
      reply.header["buffer"] = backend.find_variable(request.at("program"), request.at("description"));
    } else if (command == "release" && request.contains("program")) {
      backend.release(request.at("program").get<ProgramHandle>());
    } else if (command == "release") {
      backend.release(request.at("buffer").get<BufferHandle>());
    } else if (command == "write") {
      backend.write(request.at("buffer"), request.at("offset"), payload);
    } else if (command == "read") {
      reply.payload.resize(std::min(request.at("size").get<std::uint64_t>(), kMaxPayloadBytes));
      backend.read(request.at("buffer"), request.at("offset"), reply.payload);
    } else if (command == "copy") {
      backend.copy(request.at("copy"));
    } else if (command == "launch") {
      take_printed_text();  // Whatever the driver said before is not the kernel's.
      Outcome outcome = backend.launch(request.at("launch"));
      outcome.output = take_printed_text();
      reply.header["outcome"] = outcome;
    } else {
      throw BackendError("the worker does not know the command " + command);
    }
  }

  std::unique_ptr<Backend> backend_;
};

/// A kernel that hangs would otherwise keep this process alive after its parent was killed.
[[noreturn]] void exit_when_closed(int input) {
  pollfd request{.fd = input, .events = POLLRDHUP};
  while (::poll(&request, 1, -1) <= 0) {
  }
  ::_exit(0);
}

[[noreturn]] void serve() {
  // Kernels print to standard output, so the protocol moves to private descriptors.
  const int input = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int output = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(::memfd_create("kernel output", MFD_CLOEXEC), STDOUT_FILENO);
  std::thread(exit_when_closed, input).detach();

  const Channel channel(input, output);
  Server server;
  while (true) {
    const Message reply = server.answer(channel.receive());
    channel.send(reply.header, reply.payload);
  }
}

}  // namespace
}  // namespace kernscope::core::device

int main() {
  if (::isatty(STDIN_FILENO) != 0) {
    std::fputs("kernscope-worker is started by kernscope; try 'kernscope --help'\n", stderr);
    return 2;
  }
  try {
    kernscope::core::device::serve();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernscope-worker: %s\n", error.what());
    ::_exit(1);
  }
}
