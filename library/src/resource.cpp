#include "library/src/resource.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/round_up.hpp"

namespace kernscope::v1 {
namespace {

/// The pitch that programs for AMD's runtime have come to expect.
constexpr std::uint64_t kPitchStep = 64;

Resource allocate(const ResourceFormat& format, const Backend& backend, bool is_host_visible) {
  const il::Layout layout = detail::layout_of(format);
  detail::ResourceMemory memory{detail::allocate(backend, format.type, {layout.height, layout.pitch}, false)};
  if (is_host_visible) memory.host = std::make_shared<Bytes>(state_of(memory.array)->bytes());
  Resource resource(std::make_shared<detail::ResourceState>(format, layout, std::move(memory)));
  return resource;
}

}  // namespace

namespace detail {

ResourceMemory ResourceState::memory() {
  const std::scoped_lock lock(mutex);
  if (!alive) throw InputError("this resource has been freed");
  return *alive;
}

il::Layout layout_of(Type type, const Shape& shape) {
  if (type.kind == Type::Kind::Struct || type.width == 3)
    throw InputError(
        fmt::format("a resource holds float, int or uint with 1, 2 or 4 components, not {}", type.name()));
  return translating([&] { return il::layout_of(to_model(type, shape)); });
}

il::Layout layout_of(const ResourceFormat& format) {
  il::Layout layout = layout_of(format.type, std::vector{format.height, format.width});
  layout.pitch = round_up(layout.width, kPitchStep);
  std::ignore = layout_of(format.type, layout.pitch);
  return layout;
}

}  // namespace detail

Resource Resource::host_visible(const ResourceFormat& format, const Backend& backend) {
  return allocate(format, backend, true);
}

Resource Resource::device_only(const ResourceFormat& format, const Backend& backend) {
  return allocate(format, backend, false);
}

ResourceFormat Resource::format() const { return state_of(*this)->format; }

std::uint64_t Resource::pitch() const { return state_of(*this)->layout.pitch; }

std::span<std::byte> Resource::host_bytes() const {
  detail::ResourceState& state = *state_of(*this);
  if (!state.is_host_visible) throw InputError("this resource is device-only; copy it to a host-visible one");
  std::unique_lock lock(state.mutex);
  if (!state.alive) return {};
  const detail::ResourceMemory memory = *state.alive;
  lock.unlock();
  const detail::ArrayState& array = *state_of(memory.array);
  detail::submit(array.backend, {}, {array.memory->id()}, [](detail::Command&, const Track&) {}).wait();
  return *memory.host;
}

void Resource::free() const {
  detail::ResourceState& state = *state_of(*this);
  // Its memory goes after the lock, since the back end may close with it.
  const detail::ResourceMemory last = state.memory();
  const std::scoped_lock lock(state.mutex);
  state.alive.reset();
}

Event copy(const Resource& to, const Resource& from, const Submit& how) {
  const auto describe = [](const Resource& resource) {
    const ResourceFormat format = resource.format();
    return fmt::format("{}x{} {}", format.width, format.height, format.type.name());
  };
  if (describe(to) != describe(from))
    throw InputError(fmt::format("cannot copy a resource of {} to one of {}", describe(from), describe(to)));
  const detail::ResourceMemory target = state_of(to)->memory();
  const detail::ResourceMemory source = state_of(from)->memory();
  const detail::ArrayState& into = *state_of(target.array);
  const detail::ArrayState& out_of = *state_of(source.array);
  detail::check_same_backend(out_of.backend, "the source", into.backend, "the target");
  const auto work = [to_host = target.host, to_device = into.memory, from_host = source.host,
                     from_device = out_of.memory](detail::Engine&) {
    if (to_device == from_device) return;
    if (to_host && from_host) std::ranges::copy(*from_host, to_host->begin());
    if (to_host && !from_host) from_device->read(0, *to_host);
    if (!to_host && from_host) to_device->write(0, *from_host);
    if (!to_host && !from_host) to_device->copy(0, *from_device, 0, to_device->bytes());
  };
  return detail::submit_copy(into.backend, how, "copy", {into.memory->id(), out_of.memory->id()}, work);
}

}  // namespace kernscope::v1
