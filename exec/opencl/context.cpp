#include "exec/opencl/context.hpp"

#include <bit>

#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"

namespace kernscope::core::exec::opencl {
namespace {

using ErrorCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_context make_context(const cl_context_properties* properties, ErrorCallback notify, void* user_data) {
  session();  // From here on, the program has reached us.
  auto context = std::make_shared<Context>();
  const auto& list = context->properties = property_list(properties, CL_INVALID_PROPERTY);
  for (std::size_t i = 0; i + 1 < list.size(); i += 2) {
    if (list[i] == CL_CONTEXT_PLATFORM) {
      require_platform(std::bit_cast<cl_platform_id>(list[i + 1]));
    } else {
      require(list[i] == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "property {:#x} is not supported",
              list[i]);
    }
  }
  require_callback_for(user_data, notify != nullptr);
  return publish(context);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ErrorCallback notify, void* user_data) {
  require(count != 0, CL_INVALID_VALUE, "no device is given");
  require_devices(count, devices);
  return make_context(properties, notify, user_data);
}

cl_context create_from_type(const cl_context_properties* properties, cl_device_type type,
                            ErrorCallback notify, void* user_data) {
  require_device_of_type(type);
  return make_context(properties, notify, user_data);
}

Reply context_info(cl_context id, cl_context_info name) {
  const auto context = find<Context>(id);
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return Reply::of<cl_uint>(context->references());
    case CL_CONTEXT_NUM_DEVICES: return Reply::of<cl_uint>(1);
    case CL_CONTEXT_DEVICES: return Reply::pointer(the_device());
    case CL_CONTEXT_PROPERTIES: return Reply::list(context->properties);
    default: refuse_query(name);
  }
}

}  // namespace

Reply Member::common_info(cl_uint name, cl_uint name_of_context, cl_uint name_of_references) const {
  if (name == name_of_context) return Reply::pointer(id_of(context));
  if (name != name_of_references) refuse_query(name);
  return Reply::of<cl_uint>(references());
}

void serve_contexts(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateContext, create_context);
  KERNSCOPE_SERVE(clCreateContextFromType, create_from_type);
  KERNSCOPE_SERVE(clRetainContext, retain<Context>);
  KERNSCOPE_SERVE(clReleaseContext, release<Context>);
  KERNSCOPE_SERVE(clGetContextInfo, context_info);
  KERNSCOPE_SERVE(clSetContextDestructorCallback, add_destructor_callback<Context>);
}

}  // namespace kernscope::core::exec::opencl
