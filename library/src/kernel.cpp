#include "kernscope/v1/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/src/call.hpp"
#include "model/limits/local_size.hpp"

namespace kernscope::v1 {
namespace {

using detail::Settings;

template <class Change>
Kernel changed(const Kernel& kernel, const Change& change) {
  auto state = std::make_shared<detail::KernelState>(*state_of(kernel));
  change(state->settings);
  Kernel result(std::move(state));
  return result;
}

}  // namespace

Kernel detail::configured(const Kernel& kernel, const Geometry& geometry, const Submit& how) {
  const auto list = [&](const Size3& size) {
    return std::vector(size.begin(), size.begin() + geometry.rank);
  };
  return changed(kernel, [&](Settings& settings) {
    settings.sizes = {.global = list(geometry.global), .offset = list(geometry.offset)};
    if (geometry.local) settings.sizes.local = list(*geometry.local);
    settings.how = how;
  });
}

std::string Kernel::name() const { return state_of(*this)->signature->name; }

Backend Kernel::backend() const { return Backend(state_of(*this)->backend); }

Kernel Kernel::global(const Shape& size) const {
  return changed(*this, [&](Settings& settings) {
    settings.sizes.global = size;
    settings.sizes.grid.clear();
  });
}

Kernel Kernel::grid(const Shape& size) const {
  return changed(*this, [&](Settings& settings) {
    settings.sizes.grid = size;
    settings.sizes.global.clear();
  });
}

Kernel Kernel::local(const Shape& size) const {
  return changed(*this, [&](Settings& settings) { settings.sizes.local = size; });
}

Kernel Kernel::offset(const Shape& id) const {
  return changed(*this, [&](Settings& settings) { settings.sizes.offset = id; });
}

Kernel Kernel::shared(std::uint64_t bytes) const {
  return changed(*this,
                 [&](Settings& settings) { settings.shared_bytes = std::min(bytes, kMaxBufferBytes); });
}

Kernel Kernel::threads(const Shape& numbers) const {
  if (numbers.empty()) return local(1).grid(1);
  if (numbers.size() == 2) return local(numbers[0]).grid(numbers[1]);
  if (numbers.size() == 5)
    return local({numbers[0], numbers[1], numbers[2]}).grid({numbers[3], numbers[4], 1});
  throw SizeError(fmt::format(
      "kernel '{}': threads() takes (block x, y, z, grid width, height) or (block x, grid width), not {}",
      name(), detail::to_text(numbers)));
}

Kernel Kernel::on(const Queue& queue) const {
  detail::check_same_backend(state_of(queue)->backend, "the queue", state_of(*this)->backend,
                             fmt::format("kernel '{}'", name()));
  return changed(*this, [&](Settings& settings) { settings.how.queue = queue; });
}

Kernel Kernel::after(const std::vector<Event>& events) const {
  return changed(*this, [&](Settings& settings) {
    settings.how.after.insert(settings.how.after.end(), events.begin(), events.end());
  });
}

Kernel Kernel::label(const std::string& name) const {
  return changed(*this, [&](Settings& settings) { settings.how.label = name; });
}

Kernel Kernel::with(const std::vector<Argument>& arguments) const {
  return changed(*this, [&](Settings& settings) {
    settings.defaults = detail::merge_arguments(*state_of(*this), arguments);
  });
}

Event Kernel::operator()(const std::vector<Argument>& arguments) const {
  return detail::submit_call(*state_of(*this), detail::prepare_call(*state_of(*this), arguments));
}

Argument Kernel::default_of(const std::string& parameter) const {
  const detail::KernelState& kernel = *state_of(*this);
  const std::optional<Argument>& value =
      kernel.settings.defaults[detail::place_of(*kernel.signature, parameter)];
  if (!value)
    throw MissingArgumentError(fmt::format("kernel '{}': parameter '{}' has no default", name(), parameter));
  detail::HostArray* host = state_of(*value)->host_array();
  return host != nullptr ? Argument(host->on(kernel.backend)) : *value;
}

Shape Kernel::suggest_local(std::uint64_t budget) const {
  const detail::KernelState& kernel = *state_of(*this);
  const DeviceLimits& limits = kernel.backend->engine->limits_for(kernel.signature->api);
  const Geometry geometry =
      detail::geometry_of(*state_of(kernel.settings.sizes.grid.empty() ? local({}) : *this));
  budget = std::clamp<std::uint64_t>(budget, 1, limits.max_group_size);
  Size3 wish{1, 1, 1};
  for (unsigned axis = geometry.rank; axis-- > 0; budget /= wish[axis]) {
    wish[axis] = std::min({budget, geometry.global[axis], limits.max_local_size[axis]});
    while (geometry.global[axis] % wish[axis] != 0) --wish[axis];
  }
  const std::optional<Size3> size = nearest_local_size(geometry, wish, *kernel.signature, limits);
  if (!size) {
    throw LimitError(fmt::format("kernel '{}': no local size suits global size {}", name(),
                                 format_size(geometry.global, geometry.rank)));
  }
  return std::vector(size->begin(), size->begin() + geometry.rank);
}

}  // namespace kernscope::v1
