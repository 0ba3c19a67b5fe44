#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace kernscope::core {

/// A library that is loaded at run time, and stays until the process ends.
class SharedLibrary {
 public:
  /// `name` is a path, or a name for the loader to search for. On failure, `problem` gets the loader's
  /// reason.
  static std::optional<SharedLibrary> open(const std::string& name, std::string& problem);

  /// Throws BackendError if the library has no such function.
  template <class Function>
  void bind(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(find(name));
  }

  [[nodiscard]] std::filesystem::path path() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* find(const char* name) const;

  void* handle_;
};

}  // namespace kernscope::core
