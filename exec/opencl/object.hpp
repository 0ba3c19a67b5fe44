#pragma once

#include <memory>

#include "exec/opencl/api.hpp"
#include "model/support/immovable.hpp"

// The program knows an object by a handle, which outlives it so that a late use can be reported.
// A class of objects has an `Id`, its type in the API, and a `kKind`.
namespace kernscope::core::exec::opencl {

struct Kind {
  std::string_view noun;
  cl_int invalid;  ///< The status for a handle that is not one of these.
};

struct Handle;

/// Lives while the program, another object or a waiting command refers to it.
struct Object : Immovable {
  virtual ~Object();

  /// Those that the program holds.
  [[nodiscard]] cl_uint references() const;

  Handle* handle = nullptr;
  std::vector<std::function<void()>> last_calls;  ///< The program's destructor callbacks.
};

void* publish_as(const Kind& kind, std::shared_ptr<Object> object);
std::shared_ptr<Object> find_as(const Kind& kind, const void* id, cl_int status);
void retain_as(const Kind& kind, const void* id);
void release_as(const Kind& kind, const void* id);
/// Where the object of a handle was made and released, as far as that is still known.
std::vector<Note> history_of(const void* id);
/// Warns of the objects that the program still holds.
void report_leaks();

/// Gives the program its first reference.
template <class T>
T::Id publish(std::shared_ptr<T> object) {
  return static_cast<T::Id>(publish_as(T::kKind, std::move(object)));
}

template <class T>
std::shared_ptr<T> find(typename T::Id id, cl_int status = T::kKind.invalid) {
  return std::static_pointer_cast<T>(find_as(T::kKind, id, status));
}

template <class T>
T::Id id_of(const std::shared_ptr<T>& object) {
  return object ? reinterpret_cast<T::Id>(object->handle) : nullptr;
}

template <class T>
void retain(typename T::Id id) {
  retain_as(T::kKind, id);
}

template <class T>
void release(typename T::Id id) {
  release_as(T::kKind, id);
}

template <class T>
void add_destructor_callback(typename T::Id id, void (*callback)(typename T::Id, void*), void* user_data) {
  const auto object = find<T>(id);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
  object->last_calls.emplace_back([=] { callback(id, user_data); });
}

}  // namespace kernscope::core::exec::opencl
