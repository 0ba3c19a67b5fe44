#include "model/support/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "model/support/error.hpp"

namespace kernscope::core {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& problem) {
  if (void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return SharedLibrary(handle);
  problem = ::dlerror();
  return std::nullopt;
}

std::filesystem::path SharedLibrary::path() const {
  const link_map* map = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

void* SharedLibrary::find(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) throw BackendError(fmt::format("{} has no function {}", path().string(), name));
  return address;
}

}  // namespace kernscope::core
