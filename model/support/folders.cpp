#include "model/support/folders.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "model/support/error.hpp"
#include "model/support/files.hpp"

namespace kernscope::core {

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
}

fs::path below(const fs::path& root, const fs::path& path) {
  return root / ("/" / path).lexically_normal().relative_path();
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "kernscope-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw BackendError(fmt::format("cannot make the folder {}: {}", name, last_system_error()));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kernscope::core
