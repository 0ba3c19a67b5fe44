#include "exec/cuda/api.hpp"

#include "exec/common/callbacks.hpp"
#include "exec/common/session.hpp"
#include "exec/cuda/allocations.hpp"

namespace kernscope::core::exec {

Dialect dialect() {
  return {Api::Cuda,
          kDefaultCudaLimits,
          cuda::kOutOfMemory,
          cuda::kUnknown,
          cuda::report_leaks,
          "use one stream, or record an event after the first and have the second's stream wait for it",
          "synchronise with its stream, with an event that is recorded after it, or with the device",
          cuda::explain_fault};
}

namespace cuda {
namespace {

constexpr auto kStatuses = std::to_array<StatusText>({
    {0, "CUDA_SUCCESS", "cudaSuccess", "no error"},
    {kInvalidValue, "CUDA_ERROR_INVALID_VALUE", "cudaErrorInvalidValue", "invalid argument"},
    {kOutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation", "out of memory"},
    {kNotInitialized, "CUDA_ERROR_NOT_INITIALIZED", "cudaErrorInitializationError", "initialization error"},
    {9, nullptr, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {kInvalidPitch, nullptr, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
    {kInvalidSymbol, nullptr, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {kInvalidDirection, nullptr, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {kMissingConfiguration, nullptr, "cudaErrorMissingConfiguration",
     "__global__ function call is not configured"},
    {kInvalidDeviceFunction, nullptr, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {100, "CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice", "no CUDA-capable device is detected"},
    {kInvalidDevice, "CUDA_ERROR_INVALID_DEVICE", "cudaErrorInvalidDevice", "invalid device ordinal"},
    {kInvalidImage, "CUDA_ERROR_INVALID_IMAGE", "cudaErrorInvalidKernelImage",
     "device kernel image is invalid"},
    {kInvalidContext, "CUDA_ERROR_INVALID_CONTEXT", "cudaErrorDeviceUninitialized", "invalid device context"},
    {kNoBinaryForGpu, "CUDA_ERROR_NO_BINARY_FOR_GPU", "cudaErrorNoKernelImageForDevice",
     "no kernel image is available for execution on the device"},
    {kUnsupportedLimit, "CUDA_ERROR_UNSUPPORTED_LIMIT", "cudaErrorUnsupportedLimit",
     "limit is not supported on this architecture"},
    {kInvalidPtx, "CUDA_ERROR_INVALID_PTX", "cudaErrorInvalidPtx", "a PTX JIT compilation failed"},
    {kFileNotFound, "CUDA_ERROR_FILE_NOT_FOUND", "cudaErrorFileNotFound", "file not found"},
    {kInvalidHandle, "CUDA_ERROR_INVALID_HANDLE", "cudaErrorInvalidResourceHandle",
     "invalid resource handle"},
    {kIllegalState, "CUDA_ERROR_ILLEGAL_STATE", "cudaErrorIllegalState",
     "the operation cannot be performed in the present state"},
    {kNotFound, "CUDA_ERROR_NOT_FOUND", "cudaErrorSymbolNotFound", "named symbol not found"},
    {kNotReady, "CUDA_ERROR_NOT_READY", "cudaErrorNotReady", "device not ready"},
    {700, "CUDA_ERROR_ILLEGAL_ADDRESS", "cudaErrorIllegalAddress",
     "an illegal memory access was encountered"},
    {kLaunchOutOfResources, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "cudaErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {kLaunchTimeout, "CUDA_ERROR_LAUNCH_TIMEOUT", "cudaErrorLaunchTimeout",
     "the launch timed out and was terminated"},
    {kContextIsDestroyed, "CUDA_ERROR_CONTEXT_IS_DESTROYED", "cudaErrorContextIsDestroyed",
     "context is destroyed"},
    {kAssert, "CUDA_ERROR_ASSERT", "cudaErrorAssert", "device-side assert triggered"},
    {kAlreadyRegistered, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", "cudaErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {kNotRegistered, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", "cudaErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {kLaunchFailed, "CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure", "unspecified launch failure"},
    {kCooperativeLaunchTooLarge, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE",
     "cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
    {kNotPermitted, "CUDA_ERROR_NOT_PERMITTED", "cudaErrorNotPermitted", "operation not permitted"},
    {kNotSupported, "CUDA_ERROR_NOT_SUPPORTED", "cudaErrorNotSupported", "operation not supported"},
    {kUnknown, "CUDA_ERROR_UNKNOWN", "cudaErrorUnknown", "unknown error"},
});

bool is_started = false;

void describe_status(const char* StatusText::* field, int status, const char** result) {
  const StatusText* known = find_status(status);
  const bool is_known = known != nullptr && known->driver_name != nullptr;
  give(result, is_known ? known->*field : nullptr);
  if (!is_known) throw Refusal(kInvalidValue, "", Blame::None);
}

}  // namespace

const StatusText* find_status(int status) {
  const auto* found = std::ranges::find(kStatuses, status, &StatusText::status);
  return found != kStatuses.end() ? found : nullptr;
}

std::string driver_status_name(int status) { return find_status(status)->driver_name; }

void require_flags(unsigned flags, unsigned known) {
  require((flags & ~known) == 0, kInvalidValue, "the flags {:#x} are not known", flags & ~known);
}

void refuse_feature(std::string_view what) { refuse_lacking(kNotSupported, what); }

void refuse_call() { refuse_feature("this call"); }

void fail(int status, const std::string& message) {
  session().report(Failure{{}, message});
  throw Refusal(status, message, Blame::None);
}

void start(unsigned flags) {
  require_flags(flags, 0);
  session();  // From here on, the program has reached us.
  is_started = true;
}

// Asking first is how some programs find out whether another part of them has begun.
void require_started() {
  if (!is_started) throw Refusal(kNotInitialized, "cuInit has not been called", Blame::Warning);
}

bool& means_per_thread_stream() {
  static bool is_so = false;
  return is_so;
}

void require_outside_callback() {
  require(!is_in_callback(), kNotPermitted,
          "a function that a stream runs on the host may make no CUDA call");
}

int serve_before_start(const char* call, const std::function<void()>& work) {
  return serve(call, work, driver_status_name);
}

int serve_driver(const char* call, const std::function<void()>& work) {
  return serve_before_start(call, [&] {
    require_started();
    require_outside_callback();
    work();
  });
}

KERNSCOPE_EXPORT(serve_before_start, cuInit, start)
KERNSCOPE_EXPORT(serve_before_start, cuDriverGetVersion, [](int* version) { give(version, kCudaVersion); })
KERNSCOPE_EXPORT(serve_before_start, cuGetErrorName, [](int status, const char** name) {
  describe_status(&StatusText::driver_name, status, name);
})
KERNSCOPE_EXPORT(serve_before_start, cuGetErrorString,
                 [](int status, const char** text) { describe_status(&StatusText::text, status, text); })
KERNSCOPE_DRIVER(cuProfilerStart, [] {})
KERNSCOPE_DRIVER(cuProfilerStop, [] {})

}  // namespace cuda
}  // namespace kernscope::core::exec
