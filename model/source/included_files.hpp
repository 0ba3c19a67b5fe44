#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core {

struct IncludedFile {
  std::filesystem::path path;  ///< Absolute.
  std::string text;
  bool is_as_on_disk = true;       ///< False if the text was decoded, or is one that the source holds.
  std::vector<std::string> names;  ///< What the directives call it.
};

/// What stands between quotes or angle brackets in an #include or a #define.
std::vector<std::string> names_in_directives(const std::string& text);
using NameFinder = decltype(&names_in_directives);

/// The user's files that the source may include, in the order met. No compiler is asked, so the answer is the
/// same on every machine: conditions are ignored, and a name in a macro's definition counts too.
std::vector<IncludedFile> included_files(const ProgramSource& source,
                                         NameFinder names_in = names_in_directives);

}  // namespace kernscope::core
