#pragma once

#include <memory>

#include "exec/common/lifetime.hpp"
#include "exec/cuda/api.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::exec::cuda {

/// Something that the program has a handle for. No handle is used twice, so a late use is told from a wild
/// one.
struct Resource : Immovable {
  static constexpr std::string_view kNoun = "library or kernel";
  virtual ~Resource() = default;
  [[nodiscard]] virtual bool owns_others() const { return false; }

  Handle handle = nullptr;
  Handle owner = nullptr;  ///< The context or module with which it goes.
  Lifetime life = Lifetime::begin();
};

Resource& publish_resource(std::unique_ptr<Resource> resource, Handle owner);
/// Null unless it is alive.
Resource* live_resource(const void* handle);
[[noreturn]] void refuse_handle(const void* handle, std::string_view noun, int status);

template <class T>
T& publish(Handle owner) {
  return static_cast<T&>(publish_resource(std::make_unique<T>(), owner));
}

template <class T>
T& find(const void* handle, int status = kInvalidHandle) {
  auto* found = dynamic_cast<T*>(live_resource(handle));
  if (found == nullptr) refuse_handle(handle, T::kNoun, status);
  return *found;
}

void destroy_all_owned_by(Handle owner);
/// With all that it owns.
void destroy(Resource& resource);

template <class T>
void destroy_handle(Handle handle) {
  destroy(find<T>(handle));
}

}  // namespace kernscope::core::exec::cuda
