#include "device/mirror.hpp"

#include <cstdlib>

#include "model/error.hpp"
#include "model/files.hpp"

namespace kernscope::device {

namespace fs = std::filesystem;

Mirror::Folder::Folder() {
  std::string name = fs::temp_directory_path() / "kernscope-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw BackendError("the worker cannot make a folder for included files: " + last_system_error());
  path = name;
}

Mirror::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Mirror::Mirror(const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) {
    const fs::path copy = below(root(), name);
    fs::create_directories(copy.parent_path());
    write_atomically(copy, {text});
  }
}

std::string Mirror::restore_paths(std::string text) const {
  const std::string prefix = root().string();
  for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
    text.erase(at, prefix.size());
  return text;
}

}  // namespace kernscope::device
