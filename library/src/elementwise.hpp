#pragma once

#include <string>
#include <vector>

#include "kernscope/v1/compose.hpp"
#include "library/src/memory.hpp"

namespace kernscope::v1::detail {

/// A generated kernel with one work-item for each index of a shape, over views with any strides.
class Elementwise {
 public:
  Elementwise(std::string name, Shape shape) : kernel{.name = std::move(name)}, shape_(std::move(shape)) {}

  /// The body gets the pointer `name`, and in `name_at` its index for this work-item. The view's leading axes
  /// are the shape's. The first array is the one that is written.
  void add(const std::string& name, const std::string& type, const ArrayState& view);
  void add(const std::string& name, std::int64_t value);

  /// The body also gets `i0`, `i1` and so on, the index on each axis.
  Event launch(const std::string& body, const Submit& how) &&;

  KernelFunction kernel;

 private:
  Shape shape_;
  BackendPointer backend_;
  std::string indices_;
};

/// For a part of an operation: the label, if the caller gave none.
Submit labelled(Submit how, const std::string& label);

/// A view with `axis` as its last.
AnyArray with_axis_last(const AnyArray& array, std::size_t axis);

/// Elementwise, between views of one shape that do not overlap.
Event convert_into(const AnyArray& to, const AnyArray& from, const Submit& how);

}  // namespace kernscope::v1::detail
