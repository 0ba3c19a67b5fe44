#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

/// The paths that a compiler has looked at, each with what it found there.
struct FilesSeen {
  /// Comes before the file is read.
  void note(const std::string& path);
  [[nodiscard]] bool are_unchanged() const;

  std::vector<std::pair<std::string, std::string>> states;
  bool are_repeatable = true;
};

/// The digest of all that decides what OpenCL C or CUDA C++ compiles to, apart from the files that Clang
/// looks at. Nothing if that cannot be known, as for a source that uses __TIME__.
std::optional<std::string> digest_of_inputs(const ProgramSource& source);

}  // namespace kernscope::core::emulator
