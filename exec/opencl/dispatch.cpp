#include "exec/opencl/dispatch.hpp"

#include <tuple>

namespace kernscope::core::exec::opencl {
namespace {

template <auto kSlot>
const char* missing_feature = nullptr;

template <auto kSlot>
constexpr cl_int kRefusedWith = CL_INVALID_OPERATION;
template <>
constexpr cl_int kRefusedWith<&cl_icd_dispatch::clGetPipeInfo> = CL_INVALID_MEM_OBJECT;

template <auto kSlot, class Result, class... Arguments>
Result unsupported([[maybe_unused]] Arguments... arguments) {
  [[maybe_unused]] const cl_int status =
      serve(call_name<kSlot>, [] { refuse_lacking(kRefusedWith<kSlot>, missing_feature<kSlot>); });
  constexpr std::size_t kLast = sizeof...(Arguments) - 1;
  if constexpr (std::is_same_v<std::tuple_element_t<kLast, std::tuple<Arguments...>>, cl_int*>) {
    if (cl_int* place = std::get<kLast>(std::tuple(arguments...))) *place = status;
  }
  if constexpr (std::is_same_v<Result, cl_int>) {
    return status;
  } else {
    return Result();
  }
}

template <auto kSlot>
void refuse_slot(cl_icd_dispatch& table, const char* name, const char* feature) {
  call_name<kSlot> = name;
  missing_feature<kSlot> = feature;
  invariant(table.*kSlot == nullptr, "a call that is served is not also refused");
  table.*kSlot = unsupported<kSlot>;
}

#define REFUSE(name, feature) refuse_slot<&cl_icd_dispatch::name>(table, #name, feature)

/// OpenCL 3.0 makes these optional, and the device's queries say that they are absent.
void refuse_the_rest(cl_icd_dispatch& table) {
  constexpr const char* kSvm = "shared virtual memory";
  REFUSE(clSVMAlloc, kSvm);
  REFUSE(clSVMFree, kSvm);
  REFUSE(clEnqueueSVMFree, kSvm);
  REFUSE(clEnqueueSVMMemcpy, kSvm);
  REFUSE(clEnqueueSVMMemFill, kSvm);
  REFUSE(clEnqueueSVMMap, kSvm);
  REFUSE(clEnqueueSVMUnmap, kSvm);
  REFUSE(clEnqueueSVMMigrateMem, kSvm);
  REFUSE(clSetKernelArgSVMPointer, kSvm);
  REFUSE(clSetKernelExecInfo, kSvm);
  REFUSE(clCreatePipe, "pipes");
  REFUSE(clGetPipeInfo, "pipes");
  REFUSE(clCreateProgramWithIL, "SPIR-V");
  REFUSE(clSetProgramSpecializationConstant, "SPIR-V");
  REFUSE(clSetProgramReleaseCallback, "destructors of program-scope variables");
  REFUSE(clSetDefaultDeviceCommandQueue, "device-side queues");
  REFUSE(clSetCommandQueueProperty, "changing a queue's properties");
  REFUSE(clEnqueueNativeKernel, "native kernels");
  REFUSE(clCreateSubDevicesEXT, "sub-devices");
  REFUSE(clRetainDeviceEXT, "sub-devices");
  REFUSE(clReleaseDeviceEXT, "sub-devices");
  constexpr const char* kSharing = "sharing with OpenGL or EGL";
  REFUSE(clCreateFromGLBuffer, kSharing);
  REFUSE(clCreateFromGLTexture, kSharing);
  REFUSE(clCreateFromGLTexture2D, kSharing);
  REFUSE(clCreateFromGLTexture3D, kSharing);
  REFUSE(clCreateFromGLRenderbuffer, kSharing);
  REFUSE(clGetGLObjectInfo, kSharing);
  REFUSE(clGetGLTextureInfo, kSharing);
  REFUSE(clEnqueueAcquireGLObjects, kSharing);
  REFUSE(clEnqueueReleaseGLObjects, kSharing);
  REFUSE(clGetGLContextInfoKHR, kSharing);
  REFUSE(clCreateEventFromGLsyncKHR, kSharing);
  REFUSE(clCreateFromEGLImageKHR, kSharing);
  REFUSE(clEnqueueAcquireEGLObjectsKHR, kSharing);
  REFUSE(clEnqueueReleaseEGLObjectsKHR, kSharing);
  REFUSE(clCreateEventFromEGLSyncKHR, kSharing);
}

cl_icd_dispatch make_table() {
  cl_icd_dispatch table{};
  for (const auto fill : {serve_platform, serve_device, serve_contexts, serve_queues, serve_events,
                          serve_memory, serve_buffers, serve_images, serve_image_commands, serve_samplers,
                          serve_programs, serve_builds, serve_kernels, serve_launches, refuse_the_rest})
    fill(table);
  return table;
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch table = make_table();
  return table;
}

}  // namespace kernscope::core::exec::opencl

// The loader looks these up by name.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void* clGetExtensionFunctionAddress(const char* func_name) {
  return kernscope::core::exec::opencl::dispatch_table().clGetExtensionFunctionAddress(func_name);
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  return kernscope::core::exec::opencl::dispatch_table().clGetPlatformIDs(num_entries, platforms,
                                                                          num_platforms);
}
}
// NOLINTEND(readability-identifier-naming)
