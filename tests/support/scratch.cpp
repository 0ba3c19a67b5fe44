#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <stdexcept>

#include "model/support/files.hpp"

namespace kernscope::core::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "kernscope-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view contents) {
  std::filesystem::create_directories((folder_ / name).parent_path());
  write_atomically(folder_ / name, {contents});
  return path(name);
}

}  // namespace kernscope::core::test
