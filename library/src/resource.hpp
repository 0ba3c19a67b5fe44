#pragma once

#include "kernscope/v1/il.hpp"
#include "library/src/memory.hpp"
#include "model/languages/il/plan.hpp"

namespace kernscope::v1::detail {

struct ResourceMemory {
  AnyArray array;               ///< With the rows' padding.
  std::shared_ptr<Bytes> host;  ///< If there are any, they are its contents, and the array stages them.
};

struct ResourceState {
  ResourceState(const ResourceFormat& asked, const il::Layout& chosen, ResourceMemory memory)
      : format(asked), layout(chosen), is_host_visible(memory.host != nullptr), alive(std::move(memory)) {}

  /// Throws InputError if it was freed.
  ResourceMemory memory();

  const ResourceFormat format;
  const il::Layout layout;
  const bool is_host_visible;
  std::mutex mutex;
  std::optional<ResourceMemory> alive;
};

/// Throws InputError unless IL has such a resource.
il::Layout layout_of(const ResourceFormat& format);
il::Layout layout_of(Type type, const Shape& shape);

}  // namespace kernscope::v1::detail
