#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "kernscope/v1/array.hpp"

// AMD IL kernels, and the resources that their registers are bound to.
namespace kernscope::v1 {

namespace detail {
struct IlKernelState;
struct ResourceState;
}  // namespace detail

struct ResourceFormat {
  Type type;  ///< A float, int32_t or uint32_t, or a std::array of two or four.
  std::uint64_t width = 0;
  std::uint64_t height = 1;
  bool is_global = false;  ///< It may be bound to g[].
};

/// Rows of elements. Element (x, y) is number `y * pitch() + x`. It is freed with the last copy, or by
/// `free`.
class Resource : public detail::Handle<detail::ResourceState> {
 public:
  using Handle::Handle;

  /// Starts as zeros. A run that it is bound to copies it to the back end, and back if it can write it.
  static Resource host_visible(const ResourceFormat& format, const Backend& backend = {});
  /// Starts as never written.
  static Resource device_only(const ResourceFormat& format, const Backend& backend = {});

  [[nodiscard]] ResourceFormat format() const;
  /// The width, rounded up to a multiple of 64.
  [[nodiscard]] std::uint64_t pitch() const;

  /// All rows of a host-visible one, as elements or as components of any type. It waits for the runs and
  /// copies that use them, and they must be left alone during later ones. Empty after `free`.
  template <Element T>
  [[nodiscard]] std::span<T> host() const {
    const std::span<std::byte> bytes = host_bytes();
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  /// Commands that were submitted still finish. Any later use is an error.
  void free() const;

 private:
  [[nodiscard]] std::span<std::byte> host_bytes() const;
};

/// Between whole resources of one type and size.
Event copy(const Resource& to, const Resource& from, const Submit& how = {});

/// A built kernel with its bindings. It never changes: each setter returns another, and compiles nothing.
class IlKernel : public detail::Handle<const detail::IlKernelState> {
 public:
  using Handle::Handle;

  static IlKernel from_file(const std::filesystem::path& path, const Backend& backend = {});
  /// `name` stands for the text in messages.
  static IlKernel from_text(const std::string& text, const Backend& backend = {},
                            const std::string& name = "text.il");

  /// Those that a run needs bound, such as "i0", "cb0", "o0" and "g[]".
  [[nodiscard]] std::vector<std::string> registers() const;
  /// The OpenCL C that it runs as.
  [[nodiscard]] std::string source() const;

  [[nodiscard]] IlKernel bind(const std::string& name, const Resource& resource) const;
  /// Of shape {width} or {height, width}, which is also its pitch.
  [[nodiscard]] IlKernel bind(const std::string& name, const AnyArray& array) const;
  /// A new device-only resource for each run.
  [[nodiscard]] IlKernel scratch(const std::string& name, const ResourceFormat& format) const;
  /// Left out, it is the extent of o0 or else i0; for a compute kernel, of g[].
  [[nodiscard]] IlKernel domain(std::uint64_t x, std::uint64_t y, std::uint64_t width,
                                std::uint64_t height) const;

  /// Runs it, and returns without waiting.
  Event operator()(const Submit& how = {}) const;
};

}  // namespace kernscope::v1
