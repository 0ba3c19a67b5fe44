#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernscope/v1/argument.hpp"

namespace kernscope::v1 {

/// A built kernel with its default sizes and arguments. It never changes: each setter returns another.
class Kernel : public detail::Handle<const detail::KernelState> {
 public:
  using Handle::Handle;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] Backend backend() const;

  /// Work-items on x, y and z. It is never inferred.
  [[nodiscard]] Kernel global(const Shape& size) const;
  /// Groups or blocks, in place of `global`.
  [[nodiscard]] Kernel grid(const Shape& size) const;
  /// Work-items in a group, or threads in a block. Left empty, the back end chooses.
  [[nodiscard]] Kernel local(const Shape& size) const;
  /// The first global id (OpenCL).
  [[nodiscard]] Kernel offset(const Shape& id) const;
  /// Dynamic shared memory (CUDA).
  [[nodiscard]] Kernel shared(std::uint64_t bytes) const;
  /// Block and grid at once: {block x, y, z, grid width, height} or {block x, grid width}. Empty is all ones.
  [[nodiscard]] Kernel threads(const Shape& numbers = {}) const;

  [[nodiscard]] Kernel on(const Queue& queue) const;
  [[nodiscard]] Kernel after(const std::vector<Event>& events) const;
  /// Its name in a profile.
  [[nodiscard]] Kernel label(const std::string& name) const;

  /// Sets default arguments.
  template <std::convertible_to<Argument>... Arguments>
  [[nodiscard]] Kernel with(const Arguments&... arguments) const {
    return with(std::vector<Argument>{Argument(arguments)...});
  }
  [[nodiscard]] Kernel with(const std::vector<Argument>& arguments) const;

  /// Launches it, and returns without waiting. The arguments override the defaults for this launch.
  template <std::convertible_to<Argument>... Arguments>
  Event operator()(const Arguments&... arguments) const {
    return (*this)(std::vector<Argument>{Argument(arguments)...});
  }
  Event operator()(const std::vector<Argument>& arguments) const;

  /// A host array gives the array that it is uploaded to.
  [[nodiscard]] Argument default_of(const std::string& parameter) const;
  /// A local size that suits the global size, the kernel and the device. From the last axis to the first,
  /// each gets the largest divisor that keeps the group within `budget` work-items.
  [[nodiscard]] Shape suggest_local(std::uint64_t budget = 256) const;

  /// Writes the launch with its defaults, as they are now, for `kernscope debug` and `kernscope gui`. The
  /// arrays, and a source that is in no file, go beside it.
  void save_launch(const std::filesystem::path& launch_file) const;
};

class Program : public detail::Handle<const detail::ProgramState> {
 public:
  using Handle::Handle;

  [[nodiscard]] Kernel operator[](const std::string& name) const;
  [[nodiscard]] std::vector<std::string> kernel_names() const;
  /// The compiler's warnings.
  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::string source() const;
  void save_source(const std::filesystem::path& path) const;

  /// A program-scope variable. All builds of one source on a back end share it.
  template <Element T>
  [[nodiscard]] Array<T> variable(const std::string& name, const Shape& shape = {}) const {
    return Array<T>(any_variable(name, type_of<T>(), shape));
  }

 private:
  [[nodiscard]] AnyArray any_variable(const std::string& name, Type type, const Shape& shape) const;
};

}  // namespace kernscope::v1
