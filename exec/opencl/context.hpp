#pragma once

#include "exec/opencl/object.hpp"

namespace kernscope::core::exec::opencl {

struct Context : Object {
  using Id = cl_context;
  static constexpr Kind kKind{"context", CL_INVALID_CONTEXT};

  std::vector<cl_context_properties> properties;
};

/// An object that belongs to a context.
struct Member : Object {
  /// Answers the two queries that each kind of them has, under its own names.
  [[nodiscard]] Reply common_info(cl_uint name, cl_uint name_of_context, cl_uint name_of_references) const;

  std::shared_ptr<Context> context;
};

template <class T>
std::shared_ptr<T> make_in(const std::shared_ptr<Context>& context) {
  auto object = std::make_shared<T>();
  object->context = context;
  return object;
}

template <class T>
std::shared_ptr<T> find_in(const std::shared_ptr<Context>& context, typename T::Id id,
                           cl_int status = T::kKind.invalid) {
  auto object = find<T>(id, status);
  require(object->context == context, CL_INVALID_CONTEXT, "the {} belongs to another context", T::kKind.noun);
  return object;
}

}  // namespace kernscope::core::exec::opencl
