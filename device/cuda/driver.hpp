#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/support/shared_library.hpp"

// The part of the CUDA Driver API that is used, declared here so that no toolkit is needed to build.
namespace kernscope::core::device::cuda {

using Status = int;
using Address = std::uint64_t;
using Handle = void*;

// The values of cuda.h.
inline constexpr Status kNoDevice = 100;
inline constexpr Status kNoBinaryForGpu = 209;
inline constexpr Status kInvalidPtx = 218;
inline constexpr Status kUnsupportedPtxVersion = 222;

// NOLINTBEGIN(performance-enum-size): the driver takes them as ints.
enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockX = 2,
  MaxBlockY = 3,
  MaxBlockZ = 4,
  MaxGridX = 5,
  MaxGridY = 6,
  MaxGridZ = 7,
  MaxSharedBytes = 8,
  ConstantBytes = 9,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  MaxSharedBytesOnRequest = 97,
};
enum class FunctionAttribute : int { MaxThreadsPerBlock = 0, Registers = 4, MaxDynamicSharedBytes = 8 };
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
// NOLINTEND(performance-enum-size)

/// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)"
std::string describe(Status status);
/// Throws BackendError, naming the call and the error, unless `status` is success.
void check(Status status, std::string_view call);

/// A function of the driver that knows its name.
template <class... Arguments>
class Call {
 public:
  /// `version` is the suffix by which cuda.h selects the function's present form.
  Call(const SharedLibrary& library, const char* name, const char* version = "") : name_(name) {
    library.bind((std::string(name) + version).c_str(), function_);
  }

  void operator()(Arguments... arguments) const { check(attempt(arguments...), name_); }
  Status attempt(Arguments... arguments) const { return function_(arguments...); }

 private:
  const char* name_;
  Status (*function_)(Arguments...) = nullptr;
};

struct Driver {
  SharedLibrary library;

  Call<Status, const char**> error_name{library, "cuGetErrorName"};
  Call<Status, const char**> error_text{library, "cuGetErrorString"};
  Call<unsigned> init{library, "cuInit"};
  Call<int*> version{library, "cuDriverGetVersion"};

  Call<int*> count_devices{library, "cuDeviceGetCount"};
  Call<int*, int> get_device{library, "cuDeviceGet"};
  Call<char*, int, int> device_name{library, "cuDeviceGetName"};
  Call<int*, DeviceAttribute, int> device_attribute{library, "cuDeviceGetAttribute"};
  Call<std::size_t*, int> total_memory{library, "cuDeviceTotalMem", "_v2"};
  Call<Handle*, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Call<Handle> set_context{library, "cuCtxSetCurrent"};
  Call<> synchronize{library, "cuCtxSynchronize"};

  Call<Handle*, const void*, unsigned, JitOption*, void**> load_module{library, "cuModuleLoadDataEx"};
  Call<Handle> unload_module{library, "cuModuleUnload"};
  Call<Handle*, Handle, const char*> get_function{library, "cuModuleGetFunction"};
  Call<Address*, std::size_t*, Handle, const char*> get_global{library, "cuModuleGetGlobal", "_v2"};
  Call<int*, FunctionAttribute, Handle> function_attribute{library, "cuFuncGetAttribute"};
  Call<Handle, FunctionAttribute, int> set_function_attribute{library, "cuFuncSetAttribute"};
  /// The function, the grid, the block, dynamic shared bytes, the stream, the parameters and extras.
  Call<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**>
      launch{library, "cuLaunchKernel"};

  Call<Address*, std::size_t> allocate{library, "cuMemAlloc", "_v2"};
  Call<Address> free{library, "cuMemFree", "_v2"};
  Call<Address, unsigned char, std::size_t> fill{library, "cuMemsetD8", "_v2"};
  Call<Address, const void*, std::size_t> copy_in{library, "cuMemcpyHtoD", "_v2"};
  Call<void*, Address, std::size_t> copy_out{library, "cuMemcpyDtoH", "_v2"};
  Call<Address, Address, std::size_t> copy_within{library, "cuMemcpyDtoD", "_v2"};

  Call<Handle*, unsigned> create_event{library, "cuEventCreate"};
  Call<Handle, Handle> record_event{library, "cuEventRecord"};
  Call<float*, Handle, Handle> elapsed_milliseconds{library, "cuEventElapsedTime"};
};

/// Loads libcuda.so.1 on first use. Throws BackendError if there is none.
const Driver& driver();

}  // namespace kernscope::core::device::cuda
