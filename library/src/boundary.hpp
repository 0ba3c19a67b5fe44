#pragma once

#include <exception>

#include "kernscope/v1/errors.hpp"
#include "kernscope/v1/types.hpp"
#include "model/findings/finding_text.hpp"
#include "model/types/array.hpp"

// Where the model's types and errors become the public ones, which have many of the same names.
namespace kernscope::v1 {

// Where both have a name, the public one hides the other, which is then written core::Name.
using namespace core;

namespace detail {

/// The exception in flight as a public one.
std::exception_ptr translate_exception();

template <class Work>
auto translating(const Work& work) {
  try {
    return work();
  } catch (...) {
    std::rethrow_exception(translate_exception());
  }
}

/// Runs `work`, and throws the model's InputError as `Kind`.
template <class Kind, class Work>
auto refusing_as(const std::string& context, const Work& work) {
  try {
    return work();
  } catch (const core::InputError& error) {
    throw Kind(context + error.what());
  }
}

Finding to_public(const core::Finding& finding, DiagnosticWriter& writer);

/// Of each component; a struct counts as bytes.
Scalar scalar_of(Type type);
/// The components in one element.
unsigned components_of(Type type);
/// A complex number is a 2-vector there. A struct or a packed 3-vector is one more axis.
ArrayType to_model(Type type, core::Shape shape);
/// A scalar of the components' type.
Type component_type(Type type);

/// "(2, 3)"
std::string to_text(const Shape& shape);

}  // namespace detail
}  // namespace kernscope::v1
