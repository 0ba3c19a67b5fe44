#include <fmt/format.h>

#include <chrono>

#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"

namespace kernscope::core::exec::opencl {
namespace {

template <class Id>
void list_one(Id id, cl_uint room, Id* ids, cl_uint* count) {
  require(ids == nullptr || room != 0, CL_INVALID_VALUE, "there is a list to fill, but its length is 0");
  require(ids != nullptr || count != nullptr, CL_INVALID_VALUE, "both the list and the count are null");
  if (ids != nullptr) *ids = id;
  if (count != nullptr) *count = 1;
}

void list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  list_one(the_platform(), room, platforms, count);
}

void list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                  cl_uint* count) {
  if (platform != nullptr) require_platform(platform);
  if (count != nullptr) *count = 0;
  require_device_of_type(type);
  list_one(the_device(), room, devices, count);
}

Reply platform_info(cl_platform_id platform, cl_platform_info name) {
  if (platform != nullptr) require_platform(platform);
  switch (name) {
    case CL_PLATFORM_PROFILE: return Reply::text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return Reply::text("OpenCL 3.0 Kernscope " KERNSCOPE_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return Reply::of<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return Reply::text("Kernscope");
    case CL_PLATFORM_EXTENSIONS: return names_reply({"cl_khr_icd"});
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return versions_reply({"cl_khr_icd"}, CL_MAKE_VERSION(1, 0, 0));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return Reply::of<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return Reply::text("KERNSCOPE");
    default: refuse_query(name);
  }
}

void* function_address(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(dispatch_table().clGetPlatformIDs);
  return wanted == "clGetPlatformInfo" ? reinterpret_cast<void*>(dispatch_table().clGetPlatformInfo)
                                       : nullptr;
}

}  // namespace

cl_platform_id the_platform() {
  static const cl_icd_dispatch* handle = &dispatch_table();
  return reinterpret_cast<cl_platform_id>(&handle);
}

void require_platform(cl_platform_id platform) {
  require(platform == the_platform(), CL_INVALID_PLATFORM, "the platform is not Kernscope's");
}

cl_ulong time_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Reply names_reply(const std::vector<std::string>& names) {
  return Reply::text(fmt::format("{}", fmt::join(names, " ")));
}

Reply versions_reply(const std::vector<std::string>& names, cl_version version) {
  std::vector<cl_name_version> list;
  for (const std::string& name : names) {
    list.push_back({.version = version});
    name.copy(list.back().name, sizeof list.back().name - 1);
  }
  return Reply::list(list);
}

void serve_platform(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clGetPlatformIDs, list_platforms);
  KERNSCOPE_SERVE(clGetPlatformInfo, platform_info);
  KERNSCOPE_SERVE(clGetDeviceIDs, list_devices);
  KERNSCOPE_SERVE(clUnloadPlatformCompiler, require_platform);
  table.clUnloadCompiler = [] { return CL_SUCCESS; };
  table.clGetExtensionFunctionAddress = function_address;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return platform == the_platform() ? function_address(name) : nullptr;
  };
}

}  // namespace kernscope::core::exec::opencl
