#include "exec/cuda/resources.hpp"

#include <map>

#include "exec/cuda/allocations.hpp"

namespace kernscope::core::exec::cuda {
namespace {

constexpr std::size_t kRememberedHandles = 1 << 14;
/// Small numbers are the default streams.
constexpr Address kFirstHandle = 1 << 12;

struct Resources {
  std::map<const void*, std::unique_ptr<Resource>> live;
  std::map<const void*, Lifetime> destroyed;
  Address next = kFirstHandle;
};

Resources& resources() {
  static auto* const instance = new Resources;
  return *instance;
}

}  // namespace

Resource& publish_resource(std::unique_ptr<Resource> resource, Handle owner) {
  resource->handle = host_pointer(resources().next += alignof(std::max_align_t));
  resource->owner = owner;
  std::unique_ptr<Resource>& slot = resources().live[resource->handle];
  return *(slot = std::move(resource));
}

Resource* live_resource(const void* handle) {
  const auto found = resources().live.find(handle);
  return found != resources().live.end() ? found->second.get() : nullptr;
}

void refuse_handle(const void* handle, std::string_view noun, int status) {
  require(handle != nullptr, status, "the {} is null", noun);
  const auto found = resources().destroyed.find(handle);
  require(found != resources().destroyed.end(), status, "{} is not the handle of a {}", handle, noun);
  throw Refusal(status, fmt::format("the {} has been destroyed", noun), Blame::Error,
                found->second.history("it", "made", "destroyed"));
}

void destroy_all_owned_by(Handle owner) {
  std::vector<Resource*> owned;
  for (const auto& [handle, resource] : resources().live) {
    if (resource->owner == owner) owned.push_back(resource.get());
  }
  for (Resource* resource : owned) destroy(*resource);
  free_all_owned_by(owner);
}

void destroy(Resource& resource) {
  if (resource.owns_others()) destroy_all_owned_by(resource.handle);
  auto& history = resources().destroyed;
  if (history.size() == kRememberedHandles) history.erase(history.begin());
  resource.life.end();
  history[resource.handle] = resource.life;
  void* key = resource.handle;  // A copy, since it goes with the entry.
  resources().live.erase(key);
}

}  // namespace kernscope::core::exec::cuda
