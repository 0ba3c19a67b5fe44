#include "kernscope/v1/backend.hpp"

#include <cstdlib>

#include "library/session/run/backends.hpp"
#include "library/src/engine.hpp"

namespace kernscope::v1 {
namespace {

detail::BackendPointer open(const std::string& name, const Options& options) {
  return detail::translating([&] {
    return std::make_shared<detail::BackendState>(std::make_shared<detail::Engine>(name, options));
  });
}

/// It is held weakly, so that it closes with its last user and not among the program's static objects.
class DefaultBackend {
 public:
  void set(const std::string& name, const Options& options) {
    const std::scoped_lock lock(mutex_);
    name_ = name;
    options_ = options;
    open_.reset();
  }

  detail::BackendPointer get() {
    const std::scoped_lock lock(mutex_);
    detail::BackendPointer backend = open_.lock();
    if (!backend) open_ = backend = open(name_.empty() ? from_environment() : name_, options_);
    return backend;
  }

 private:
  static std::string from_environment() {
    const char* name = std::getenv("KERNSCOPE_BACKEND");
    if (name == nullptr || *name == '\0') return "emulator";
    detail::refusing_as<InputError>("KERNSCOPE_BACKEND: ", [&] { return api_of_backend(name); });
    return name;
  }

  std::mutex mutex_;
  std::string name_;
  Options options_;
  std::weak_ptr<detail::BackendState> open_;
};

DefaultBackend& default_backend() {
  static DefaultBackend backend;
  return backend;
}

}  // namespace

Backend::Backend() : Handle(default_backend().get()) {}

Backend::Backend(const std::string& name, const Options& options) : Handle(open(name, options)) {}

std::string Backend::name() const { return state_of(*this)->engine->info.name; }

Language Backend::language() const {
  const detail::Engine& engine = *state_of(*this)->engine;
  if (engine.is_emulator()) return engine.options.language;
  return engine.api == Api::Cuda ? Language::Cuda : Language::OpenCL;
}

std::uint64_t Backend::allocated_bytes() const { return state_of(*this)->engine->allocated_bytes; }

void set_default_backend(const std::string& name, const Options& options) {
  detail::translating([&] { return api_of_backend(name); });
  default_backend().set(name, options);
}

std::vector<Device> devices() {
  std::vector<Device> result;
  for (const DeviceInfo& device : detail::translating([] { return list_devices().devices; }))
    result.push_back({device.name, device.description});
  return result;
}

}  // namespace kernscope::v1
