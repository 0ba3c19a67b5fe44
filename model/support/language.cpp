#include "model/support/language.hpp"

#include <algorithm>

#include "model/support/files.hpp"

namespace kernscope::core {

Language language_of(const std::filesystem::path& source) {
  const std::string extension = extension_of(source);
  if (extension == ".cu") return Language::CudaCpp;
  if (extension == ".stencil") return Language::Stencil;
  if (extension == ".il") return Language::AmdIl;
  return extension == ".ptx" ? Language::Ptx : Language::OpenclC;
}

Api api_of(const std::filesystem::path& source) {
  const Language language = language_of(source);
  return language == Language::CudaCpp || language == Language::Ptx ? Api::Cuda : Api::OpenCL;
}

bool is_translated(const std::filesystem::path& source) {
  const Language language = language_of(source);
  return language == Language::Stencil || language == Language::AmdIl;
}

bool is_kernel_source(const std::filesystem::path& path) {
  return std::ranges::count(kSourceExtensions, extension_of(path)) != 0;
}

}  // namespace kernscope::core
