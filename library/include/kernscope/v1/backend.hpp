#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernscope/v1/errors.hpp"
#include "kernscope/v1/handle.hpp"

// Backends, queues and events are handles: copies refer to the same thing, and any thread may use them.
namespace kernscope::v1 {

class Kernel;
class Program;
class Queue;
struct KernelFunction;
struct Module;
struct Profile;

enum class Language : std::uint8_t { OpenCL, Cuda };

// With these initialisers, a caller may leave fields out and get no warning.
// NOLINTBEGIN(readability-redundant-member-init)
struct Options {
  std::string checks = "all";  ///< The emulator's: any of "memory,sync,races,uninit".
  bool check_nan = false;
  unsigned threads = 0;                    ///< The emulator's; 0 is one for each core.
  std::optional<std::uint64_t> seed = {};  ///< Shuffles the emulator's groups and work-items.
  std::optional<double> timeout = {};      ///< Seconds for each launch.
  std::string device = {};                 ///< Holds the emulator to these limits, such as "h100".
  std::vector<std::filesystem::path> suppressions = {};
  Language language = Language::OpenCL;  ///< What the emulator composes kernels in; a device has its own.
  bool profile = false;
  bool quiet = false;  ///< Leaves warnings and what kernels print to their events.
};

struct BuildOptions {
  std::string flags = {};                   ///< For the compiler, such as "-D TILE=16".
  std::vector<std::string> templates = {};  ///< CUDA kernels to instantiate, such as "reduce<float, 256>".
};
// NOLINTEND(readability-redundant-member-init)

/// A place where kernels run. It stays open while anything made from it lives, and then finishes its work.
class Backend : public detail::Handle<detail::BackendState> {
 public:
  /// The default, which all callers share: by `set_default_backend`, KERNSCOPE_BACKEND, or else the emulator.
  Backend();
  /// Opens "emulator", "opencl[:N]", "cuda[:N]" or, for stencils only, "reference" anew.
  explicit Backend(const std::string& name, const Options& options = {});
  explicit Backend(std::shared_ptr<detail::BackendState> state) : Handle(std::move(state)) {}

  [[nodiscard]] std::string name() const;
  [[nodiscard]] Language language() const;

  // A source that was built before, with the same includes and options, is not compiled again.
  /// A .cl, .cu or .ptx file.
  [[nodiscard]] Program build_file(const std::filesystem::path& path, const BuildOptions& options = {}) const;
  /// `name` stands for the text in messages. Its extension chooses the language, and its folder anchors
  /// includes.
  [[nodiscard]] Program build_text(const std::string& text, const std::filesystem::path& name = "text.cl",
                                   const BuildOptions& options = {}) const;
  [[nodiscard]] Program build(const Module& module, const BuildOptions& options = {}) const;
  [[nodiscard]] Kernel build(const KernelFunction& kernel, const BuildOptions& options = {}) const;

  /// The calling thread's current queue, made when first needed.
  [[nodiscard]] Queue queue() const;
  [[nodiscard]] Queue new_queue(const std::string& name = "") const;
  /// Waits for all queues.
  void wait() const;

  /// Of the arrays that are alive, or that unfinished commands use.
  [[nodiscard]] std::uint64_t allocated_bytes() const;
  /// Finishes all work first. Throws InputError unless `Options::profile` is set.
  [[nodiscard]] Profile profile() const;

  bool operator==(const Backend& other) const { return state_of(*this) == state_of(other); }
};

/// Applies to each `Backend()` from now on. Throws InputError for an unknown name.
void set_default_backend(const std::string& name, const Options& options = {});

struct Device {
  std::string name;  ///< What opens it.
  std::string description;
};

/// The emulator, then the OpenCL devices of all platforms, then the CUDA devices.
std::vector<Device> devices();

/// A launch or a copy that was submitted.
class Event : public detail::Handle<const detail::EventState> {
 public:
  using Handle::Handle;

  [[nodiscard]] bool is_done() const;
  /// Throws its error, or an earlier one of its queue or its arrays that no wait has thrown yet.
  void wait() const;

  // These wait for it, and throw only its own error, unless that is a FindingsError.
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] std::string output() const;
  [[nodiscard]] double seconds() const;
};

/// Waits for all, of any kind and back end, and then throws the first error.
void wait(const std::vector<Event>& events);

/// Runs its commands in order, while the host goes on.
class Queue : public detail::Handle<const detail::QueueState> {
 public:
  using Handle::Handle;

  [[nodiscard]] Backend backend() const;
  /// For the calling thread.
  void make_current() const;
  /// Throws the oldest error that no wait has thrown yet.
  void wait() const;
};

// NOLINTBEGIN(readability-redundant-member-init)
/// How a command is submitted.
struct Submit {
  std::optional<Queue> queue = {};  ///< Left out, the current one.
  std::vector<Event> after = {};    ///< If one of these fails, the command fails with it and does not run.
  std::string label = {};           ///< Its name in a profile.
};
// NOLINTEND(readability-redundant-member-init)

}  // namespace kernscope::v1
