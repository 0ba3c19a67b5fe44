#include "library/src/elementwise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace kernscope::v1::detail {

void Elementwise::add(const std::string& name, const std::string& type, const ArrayState& view) {
  // As bytes, which a parameter of any struct type takes, if the kernel's type is not the array's.
  const AnyArray whole = underlying(view);
  const Parameter pointer =
      Parameter::global(name, type, type == view.type.name() ? whole : retyped(whole, Type{}));
  kernel.parameters.push_back(backend_ ? pointer.read_only() : pointer);
  if (!backend_) backend_ = view.backend;
  add(name + "_start", static_cast<std::int64_t>(view.offset / view.type.size));
  indices_ += fmt::format("  const long {0}_at = {0}_start", name);
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    add(fmt::format("{}_stride{}", name, axis), view.strides[axis]);
    indices_ += fmt::format(" + i{1} * {0}_stride{1}", name, axis);
  }
  indices_ += ";\n";
}

void Elementwise::add(const std::string& name, std::int64_t value) {
  kernel.parameters.push_back(Parameter::scalar(name, value));
}

Event Elementwise::launch(const std::string& body, const Submit& how) && {
  const std::uint64_t count =
      std::accumulate(shape_.begin(), shape_.end(), std::uint64_t{1}, std::multiplies());
  if (count == 0) return submit_copy(backend_, how, kernel.name, {}, [](Engine&) {});
  add("count", static_cast<std::int64_t>(count));
  kernel.body = "long rest = gid0;\n  if (rest >= count) return;\n";
  for (std::size_t axis = shape_.size(); axis-- > 1;) {
    add(fmt::format("extent{}", axis), static_cast<std::int64_t>(shape_[axis]));
    kernel.body += fmt::format("  const long i{0} = rest % extent{0};\n  rest /= extent{0};\n", axis);
  }
  kernel.body += "  const long i0 = rest;\n" + indices_ + body;

  const Backend backend(backend_);
  constexpr std::uint64_t kGroupSize = 64;
  const Api api = backend.language() == Language::Cuda ? Api::Cuda : Api::OpenCL;
  const std::uint64_t group = std::min(kGroupSize, backend_->engine->limits_for(api).max_group_size);
  Kernel built =
      backend.build(kernel).grid((count - 1) / group + 1).local(group).after(how.after).label(how.label);
  return (how.queue ? built.on(*how.queue) : built)();
}

Submit labelled(Submit how, const std::string& label) {
  if (how.label.empty()) how.label = label;
  return how;
}

AnyArray with_axis_last(const AnyArray& array, std::size_t axis) {
  std::vector<int> axes(state_of(array)->shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  const auto moved = axes.begin() + static_cast<std::ptrdiff_t>(axis);
  std::rotate(moved, moved + 1, axes.end());
  return permuted(array, axes);
}

}  // namespace kernscope::v1::detail
