#include "tests/support/paths.hpp"

#include <filesystem>

namespace kernscope::core::test {

std::string project_file(const std::string& relative) {
  return std::filesystem::path(KERNSCOPE_ROOT) / relative;
}
std::string build_file(const std::string& relative) {
  return std::filesystem::path(KERNSCOPE_BUILD) / relative;
}

const char* const kProgram = KERNSCOPE_PROGRAM;
const char* const kHostProgram = KERNSCOPE_HOST;
const char* const kPlatformLibrary = KERNSCOPE_PLATFORM;
const char* const kFakeCudaFolder = KERNSCOPE_FAKE_CUDA;

}  // namespace kernscope::core::test
