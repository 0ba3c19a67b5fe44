#include "model/support/output_guard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/language.hpp"

namespace kernscope::core {
namespace {

/// Beside kernel sources: launch files, headers and host sources, buffers' contents, and recordings.
constexpr auto kInputKinds =
    std::to_array<std::string_view>({".toml", ".sim", ".h", ".hpp", ".cuh", ".clh", ".inc", ".c", ".cc",
                                     ".cpp", ".py", ".npy", ".png", ".bin", ".raw", ".dat", ".ksr"});

struct Inputs {
  std::mutex mutex;
  std::set<fs::path> paths;
};

/// It is never destroyed, since a checked program's destructors may still read files.
Inputs& inputs() {
  static auto* const instance = new Inputs;
  return *instance;
}

bool was_read(const fs::path& path) {
  const std::scoped_lock lock(inputs().mutex);
  return std::ranges::any_of(inputs().paths, [&](const fs::path& input) {
    std::error_code ignored;
    return fs::equivalent(input, path, ignored);
  });
}

}  // namespace

void note_input(const fs::path& path) {
  std::error_code ignored;
  const std::scoped_lock lock(inputs().mutex);
  inputs().paths.insert(fs::absolute(path, ignored));
}

void check_output(const fs::path& path, std::string_view kind) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return;
  if (was_read(path))
    throw InputError(
        fmt::format("{} is an input, which no output replaces; choose another name", path.string()));
  const std::string extension = extension_of(path);
  if (extension != kind && (is_kernel_source(path) || std::ranges::count(kInputKinds, extension) != 0)) {
    throw InputError(
        fmt::format("{} exists, and no {} output replaces a {} file; is the output's name missing?",
                    path.string(), kind, extension));
  }
}

void write_output(const fs::path& path, std::string_view kind, std::string_view contents) {
  check_output(path, kind);
  write_atomically(path, {contents});
}

}  // namespace kernscope::core
