#include "exec/opencl/device.hpp"

#include <unistd.h>

#include <algorithm>

#include "exec/common/session.hpp"
#include "exec/opencl/dispatch.hpp"
#include "model/support/cores.hpp"

namespace kernscope::core::exec::opencl {
namespace {

using Replies = std::map<cl_device_info, Reply>;

constexpr cl_version kVersion = CL_MAKE_VERSION(3, 0, 0);

std::uint64_t memory_bytes() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

void add(Replies& replies, std::initializer_list<cl_device_info> names, const Reply& reply) {
  for (const cl_device_info name : names) replies.emplace(name, reply);
}

void add_identity(Replies& replies) {
  const ExecSettings& settings = session().settings();
  const unsigned threads = settings.threads != 0 ? settings.threads : available_cores();
  add(replies, {CL_DEVICE_TYPE}, Reply::of<cl_device_type>(CL_DEVICE_TYPE_GPU));
  add(replies, {CL_DEVICE_NAME}, Reply::text("Kernscope emulator"));
  add(replies, {CL_DEVICE_VENDOR}, Reply::text("Kernscope"));
  add(replies, {CL_DRIVER_VERSION}, Reply::text(KERNSCOPE_VERSION));
  add(replies, {CL_DEVICE_PROFILE}, Reply::text("FULL_PROFILE"));
  add(replies, {CL_DEVICE_VERSION}, Reply::text("OpenCL 3.0 Kernscope"));
  add(replies, {CL_DEVICE_NUMERIC_VERSION}, Reply::of<cl_version>(kVersion));
  // This is how the specification spells "none".
  add(replies, {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED}, Reply::text("v0000-01-01-00"));
  add(replies, {CL_DEVICE_PLATFORM}, Reply::pointer(the_platform()));
  add(replies, {CL_DEVICE_MAX_COMPUTE_UNITS},
      Reply::of<cl_uint>(settings.compute_units != 0 ? settings.compute_units : threads));
  add(replies, {CL_DEVICE_VENDOR_ID, CL_DEVICE_MAX_CLOCK_FREQUENCY}, Reply::of<cl_uint>(0));
  add(replies, {CL_DEVICE_ADDRESS_BITS}, Reply::of<cl_uint>(64));
  add(replies, {CL_DEVICE_REFERENCE_COUNT}, Reply::of<cl_uint>(1));
  add(replies,
      {CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_LINKER_AVAILABLE, CL_DEVICE_ENDIAN_LITTLE,
       CL_DEVICE_PREFERRED_INTEROP_USER_SYNC},
      Reply::of<cl_bool>(CL_TRUE));
  add(replies, {CL_DEVICE_EXECUTION_CAPABILITIES}, Reply::of<cl_bitfield>(CL_EXEC_KERNEL));
  add(replies, {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES}, Reply::of<cl_bitfield>(kQueueProperties));
  add(replies, {CL_DEVICE_PROFILING_TIMER_RESOLUTION}, Reply::of<std::size_t>(1));
}

void add_limits(Replies& replies) {
  const DeviceLimits& limits = device_limits();
  const auto add_size = [&](std::initializer_list<cl_device_info> names, std::uint64_t size) {
    add(replies, names, Reply::of<std::uint64_t>(size));
  };
  const auto add_count = [&](std::initializer_list<cl_device_info> names, std::uint64_t count) {
    add(replies, names, Reply::of<cl_uint>(count));
  };
  add(replies, {CL_DEVICE_MAX_WORK_ITEM_SIZES}, Reply::of<Size3>(limits.max_local_size));
  add_count({CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS}, limits.max_rank);
  add_size({CL_DEVICE_MAX_WORK_GROUP_SIZE}, limits.max_group_size);
  add_size({CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE}, std::min(kSubGroupSize, limits.max_group_size));
  add_count({CL_DEVICE_MAX_NUM_SUB_GROUPS}, sub_groups_in(limits.max_group_size));
  add_size({CL_DEVICE_GLOBAL_MEM_SIZE},
           std::clamp(memory_bytes(), limits.buffer_bytes, 4 * limits.buffer_bytes));
  add_size({CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
            CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE},
           limits.buffer_bytes);
  add_size({CL_DEVICE_LOCAL_MEM_SIZE}, limits.local_bytes);
  add_count({CL_DEVICE_LOCAL_MEM_TYPE}, CL_LOCAL);
  add_size({CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE}, limits.constant_bytes);
  add_count({CL_DEVICE_MAX_CONSTANT_ARGS}, limits.constant_arguments);
  add_size({CL_DEVICE_MAX_PARAMETER_SIZE}, limits.parameter_bytes);
  add_count({CL_DEVICE_MEM_BASE_ADDR_ALIGN}, 8 * kBaseAlignment);
  add_count({CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE}, kBaseAlignment);
  add_size({CL_DEVICE_PRINTF_BUFFER_SIZE}, 1 << 20);
  add_count({CL_DEVICE_IMAGE_SUPPORT}, CL_TRUE);
  add_size({CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT}, kMostPixelsOnAxis);
  add_size({CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH,
            CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
           kMostPixelsInDepth);
  add_size({CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}, kMostPixelsInBuffer);
  add_count({CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS,
             CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, CL_DEVICE_MAX_SAMPLERS},
            128);
}

void add_language(Replies& replies) {
  const std::vector<std::string> extensions{"cl_khr_icd",
                                            "cl_khr_byte_addressable_store",
                                            "cl_khr_fp16",
                                            "cl_khr_fp64",
                                            "cl_khr_global_int32_base_atomics",
                                            "cl_khr_global_int32_extended_atomics",
                                            "cl_khr_local_int32_base_atomics",
                                            "cl_khr_local_int32_extended_atomics",
                                            "cl_khr_int64_base_atomics",
                                            "cl_khr_int64_extended_atomics",
                                            "cl_khr_3d_image_writes"};
  add(replies, {CL_DEVICE_EXTENSIONS}, names_reply(extensions));
  add(replies, {CL_DEVICE_EXTENSIONS_WITH_VERSION}, versions_reply(extensions, CL_MAKE_VERSION(1, 0, 0)));
  add(replies, {CL_DEVICE_OPENCL_C_FEATURES},
      versions_reply(
          {"__opencl_c_3d_image_writes", "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
           "__opencl_c_atomic_scope_all_devices", "__opencl_c_atomic_scope_device", "__opencl_c_fp64",
           "__opencl_c_generic_address_space", "__opencl_c_images", "__opencl_c_int64",
           "__opencl_c_program_scope_global_variables", "__opencl_c_read_write_images",
           "__opencl_c_subgroups", "__opencl_c_work_group_collective_functions"},
          kVersion));
  add(replies, {CL_DEVICE_OPENCL_C_VERSION}, Reply::text("OpenCL C 1.2 Kernscope"));
  add(replies, {CL_DEVICE_OPENCL_C_ALL_VERSIONS},
      Reply::list<cl_name_version>({{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                    {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                    {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                    {kVersion, "OpenCL C"}}));
  add(replies, {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT},
      Reply::of<cl_bool>(CL_TRUE));
  constexpr cl_device_fp_config kFloats = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
  add(replies, {CL_DEVICE_HALF_FP_CONFIG, CL_DEVICE_DOUBLE_FP_CONFIG}, Reply::of<cl_bitfield>(kFloats));
  add(replies, {CL_DEVICE_SINGLE_FP_CONFIG},
      Reply::of<cl_bitfield>(kFloats | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT));
  constexpr cl_bitfield kAtomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                   CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                   CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  add(replies, {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES}, Reply::of<cl_bitfield>(kAtomics));
  add(replies, {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES},
      Reply::of<cl_bitfield>(kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM));
  add(replies,
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
       CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
       CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
       CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
       CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
       CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
       CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE},
      Reply::of<cl_uint>(1));
}

/// By the type of the answer that says so.
void add_what_is_absent(Replies& replies) {
  add(replies,
      {CL_DEVICE_ERROR_CORRECTION_SUPPORT,
       CL_DEVICE_HOST_UNIFIED_MEMORY,
       CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
       CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
       CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
       CL_DEVICE_IMAGE_PITCH_ALIGNMENT,
       CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
       CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
       CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
       CL_DEVICE_MAX_ON_DEVICE_QUEUES,
       CL_DEVICE_MAX_ON_DEVICE_EVENTS,
       CL_DEVICE_PIPE_SUPPORT,
       CL_DEVICE_MAX_PIPE_ARGS,
       CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
       CL_DEVICE_PIPE_MAX_PACKET_SIZE,
       CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
       CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
       CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,
       CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
       CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT},
      Reply::of<cl_uint>(0));
  add(replies,
      {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, CL_DEVICE_PARENT_DEVICE, CL_DEVICE_PARTITION_PROPERTIES,
       CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_PARTITION_TYPE, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
       CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES},
      Reply::of<cl_ulong>(0));
  add(replies, {CL_DEVICE_BUILT_IN_KERNELS, CL_DEVICE_IL_VERSION}, Reply::text(""));
  add(replies, {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, CL_DEVICE_ILS_WITH_VERSION}, versions_reply({}, 0));
}

Reply device_info(cl_device_id device, cl_device_info name) {
  require_device(device);
  static auto* const replies = new Replies;
  if (replies->empty()) {
    for (const auto fill : {add_identity, add_limits, add_language, add_what_is_absent}) fill(*replies);
  }
  const auto found = replies->find(name);
  if (found == replies->end()) refuse_query(name);
  return found->second;
}

void partition(cl_device_id device, const cl_device_partition_property* /*properties*/, cl_uint /*room*/,
               cl_device_id* /*parts*/, cl_uint* /*count*/) {
  require_device(device);
  refuse_lacking(CL_INVALID_VALUE, "sub-devices");
}

void host_time(cl_device_id device, cl_ulong* time) {
  require_device(device);
  require(time != nullptr, CL_INVALID_VALUE, "the place for the time is null");
  *time = time_now();
}

void both_times(cl_device_id device, cl_ulong* on_device, cl_ulong* on_host) {
  host_time(device, on_device);
  host_time(device, on_host);
}

}  // namespace

cl_device_id the_device() {
  static const cl_icd_dispatch* handle = &dispatch_table();
  return reinterpret_cast<cl_device_id>(&handle);
}

DeviceLimits own_limits() {
  return {.max_group_size = 1024,
          .local_bytes = 64 << 10,
          .constant_bytes = 4 << 20,
          .constant_arguments = 64,
          .parameter_bytes = 4096,
          .buffer_bytes = std::min(memory_bytes() / 4, kMaxBufferBytes)};
}

const DeviceLimits& device_limits() { return session().settings().limits; }

void require_device(cl_device_id device) {
  require(device == the_device(), CL_INVALID_DEVICE, "the device is {}",
          device != nullptr ? "not Kernscope's" : "null");
}

void require_devices(cl_uint count, const cl_device_id* devices) {
  require_list(static_cast<const void*>(devices), count, "devices");
  std::for_each_n(devices, count, require_device);
}

void require_device_of_type(cl_device_type type) {
  constexpr cl_device_type kUsual =
      CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~(kUsual | CL_DEVICE_TYPE_CUSTOM)) == 0),
          CL_INVALID_DEVICE_TYPE, "{:#x} is no type of device", type);
  if ((type & kUsual) == 0) throw Refusal(CL_DEVICE_NOT_FOUND, "there is no custom device", Blame::None);
}

void serve_device(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clGetDeviceInfo, device_info);
  KERNSCOPE_SERVE(clCreateSubDevices, partition);
  KERNSCOPE_SERVE(clRetainDevice, require_device);
  KERNSCOPE_SERVE(clReleaseDevice, require_device);
  KERNSCOPE_SERVE(clGetHostTimer, host_time);
  KERNSCOPE_SERVE(clGetDeviceAndHostTimer, both_times);
}

}  // namespace kernscope::core::exec::opencl
