#include "exec/cudart/api.hpp"

#include <utility>

#include "exec/cuda/context.hpp"
#include "exec/cuda/entry_points.hpp"

namespace kernscope::core::exec::cuda {
namespace {

thread_local int last_error = 0;

const char* describe(const char* StatusText::* field, int status) {
  const StatusText* known = find_status(status);
  return known != nullptr ? known->*field : "unrecognized error code";
}

std::string status_name(int status) { return describe(&StatusText::runtime_name, status); }

void get_version(int* version) { give(version, kCudaVersion); }

}  // namespace

int serve_runtime(const char* call, const std::function<void()>& work) {
  const auto in_context = [&] {
    start(0);
    require_outside_callback();
    use_primary_context(false);
    work();
  };
  const int status = serve(call, in_context, status_name);
  if (status != 0 && status != kNotReady) last_error = status;
  return status;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cudaGetLastError() { return std::exchange(last_error, 0); }
int cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(int status) { return describe(&StatusText::runtime_name, status); }
const char* cudaGetErrorString(int status) { return describe(&StatusText::text, status); }
}
// NOLINTEND(readability-identifier-naming)

KERNSCOPE_RUNTIME(cudaDriverGetVersion, get_version)
KERNSCOPE_RUNTIME(cudaRuntimeGetVersion, get_version)
KERNSCOPE_RUNTIME(cudaGetDriverEntryPoint,
                  [](const char* name, void** function, std::uint64_t flags, int* outcome) {
                    find_entry_point(name, function, kCudaVersion, flags, outcome);
                  })
KERNSCOPE_RUNTIME(cudaGetDriverEntryPointByVersion, find_entry_point)
KERNSCOPE_RUNTIME(cudaProfilerStart, [] {})
KERNSCOPE_RUNTIME(cudaProfilerStop, [] {})

#define LACK(name) KERNSCOPE_LACK(serve_runtime, name)
#include "exec/cudart/lacking.inc"

}  // namespace kernscope::core::exec::cuda
