#pragma once

#include <string>

namespace kernscope::core::test {

/// A path in the project's source tree.
std::string project_file(const std::string& relative);
std::string build_file(const std::string& relative);

// What the build has made.
extern const char* const kProgram;
extern const char* const kHostProgram;
extern const char* const kPlatformLibrary;
extern const char* const kFakeCudaFolder;

}  // namespace kernscope::core::test
