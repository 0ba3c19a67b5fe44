#include "model/language.hpp"

#include "model/files.hpp"

namespace kernscope {

Language language_of(const std::filesystem::path& source) {
  const std::string extension = extension_of(source);
  if (extension == ".cu") return Language::CudaCpp;
  return extension == ".ptx" ? Language::Ptx : Language::OpenclC;
}

Api api_of(const std::filesystem::path& source) {
  return language_of(source) == Language::OpenclC ? Api::OpenCL : Api::Cuda;
}

}  // namespace kernscope
