#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tests/support/paths.hpp"

namespace kernscope::core::test {

/// A temporary folder that is deleted with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = "") const { return folder_ / name; }
  /// Makes the file and its folders, and returns its path.
  std::string write(const std::string& name, std::string_view contents);

 private:
  std::filesystem::path folder_;
};

}  // namespace kernscope::core::test
