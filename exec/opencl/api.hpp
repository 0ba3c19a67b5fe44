#pragma once

// Every version's entry points are served, so none counts as deprecated.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include "exec/common/gate.hpp"

namespace kernscope::core::exec::opencl {

using std::size_t;

[[noreturn]] void refuse_query(cl_uint name);
/// For the pairs of a count and a pointer that must be given together.
void require_list(const void* list, std::size_t count, std::string_view what,
                  cl_int status = CL_INVALID_VALUE);
void require_callback_for(const void* user_data, bool has_callback);

/// The answer to a clGet...Info call.
class Reply {
 public:
  template <class T>
  static Reply of(const std::type_identity_t<T>& value) {
    return {&value, &value + 1};
  }
  template <class T>
  static Reply list(const std::vector<T>& values) {
    return {values.data(), values.data() + values.size()};
  }
  static Reply text(const std::string& text) { return {text.c_str(), text.c_str() + text.size() + 1}; }
  static Reply pointer(const void* address) { return of<const void*>(address); }

  void deliver(std::size_t room, void* value, std::size_t* size) const;

 private:
  template <class T>
  Reply(const T* first, const T* end)
      : bytes_(reinterpret_cast<const char*>(first), reinterpret_cast<const char*>(end)) {}

  std::string bytes_;
};

/// A list of names and values that ends with 0, that included; empty for a null pointer.
template <class T>
std::vector<T> property_list(const T* properties, cl_int status_of_repeat) {
  std::vector<T> list;
  for (; properties != nullptr && *properties != 0; properties += 2) {
    for (std::size_t i = 0; i < list.size(); i += 2)
      require(list[i] != *properties, status_of_repeat, "property {:#x} is given twice", *properties);
    list.insert(list.end(), properties, properties + 2);
  }
  if (properties != nullptr) list.push_back(0);
  return list;
}

cl_int serve(const char* call, const std::function<void()>& work);

}  // namespace kernscope::core::exec::opencl
