#include "exec/opencl/api.hpp"

#include <algorithm>

#include "exec/opencl/device.hpp"
#include "exec/opencl/object.hpp"
#include "model/types/opencl_status.hpp"

namespace kernscope::core::exec {

Dialect dialect() {
  return {Api::OpenCL,
          opencl::own_limits(),
          CL_OUT_OF_HOST_MEMORY,
          CL_OUT_OF_RESOURCES,
          opencl::report_leaks,
          "use one in-order queue, or put the first's event in the second's wait list",
          "make the call a blocking one, wait for its event, or call clFinish",
          nullptr};
}

namespace opencl {

void refuse_query(cl_uint name) {
  throw Refusal(CL_INVALID_VALUE, fmt::format("query {:#x} is not known here", name), Blame::Warning);
}

void require_list(const void* list, std::size_t count, std::string_view what, cl_int status) {
  require(list != nullptr || count == 0, status, "the list of {} is null, but its length is {}", what, count);
  require(list == nullptr || count != 0, status, "the list of {} is not null, but its length is 0", what);
}

void require_callback_for(const void* user_data, bool has_callback) {
  require(has_callback || user_data == nullptr, CL_INVALID_VALUE, "there is user data, but no callback");
}

void Reply::deliver(std::size_t room, void* value, std::size_t* size) const {
  if (value != nullptr) {
    require(room >= bytes_.size(), CL_INVALID_VALUE, "the answer takes {} bytes, but there is room for {}",
            bytes_.size(), room);
    std::ranges::copy(bytes_, static_cast<char*>(value));
  }
  if (size != nullptr) *size = bytes_.size();
}

cl_int serve(const char* call, const std::function<void()>& work) {
  return exec::serve(call, work, [](int status) { return std::string(opencl_status_name(status)); });
}

}  // namespace opencl
}  // namespace kernscope::core::exec
