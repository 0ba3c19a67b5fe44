#include "exec/cuda/functions.hpp"
#include "exec/cuda/launch.hpp"
#include "exec/cudart/api.hpp"
#include "exec/cudart/registry.hpp"

namespace kernscope::core::exec::cuda {
namespace {

/// An argument of a launch may itself launch a kernel, so what <<<>>> says is kept on a stack.
thread_local std::array<LaunchShape, 32> pending;
thread_local std::size_t pending_count = 0;

template <bool kIsCooperative>
void launch_kernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes,
                   Handle stream) {
  launch(function_for(kernel), {grid, block, shared_bytes, stream, kIsCooperative}, arguments);
}

void launch_configured(const LaunchConfig<std::size_t>* config, const void* kernel, void** arguments) {
  const LaunchShape shape = shape_of(config);
  launch(function_for(kernel), shape, arguments);
}

/// cudaFuncAttributes.
struct Attributes {
  std::size_t shared_bytes, constant_bytes, local_bytes;
  int max_threads, registers, ptx_version, binary_version, cache_mode, max_dynamic_bytes, carveout;
  std::array<int, 22> clusters_and_reserved;
};

void get_attributes(Attributes* attributes, const void* kernel) {
  using enum FunctionAttribute;
  const Function& function = function_for(kernel);
  const auto of = [&](FunctionAttribute which) { return attribute(function, which); };
  const auto size = [&](FunctionAttribute which) { return static_cast<std::size_t>(of(which)); };
  give(attributes, {size(SharedBytes), size(ConstantBytes), size(LocalBytes), of(MaxThreads), of(Registers),
                    of(PtxVersion), of(BinaryVersion), 0, of(MaxDynamicBytes), of(Carveout)});
}

void get_resident_blocks(int* blocks, const void* kernel, int threads, std::size_t dynamic_bytes) {
  give(blocks, resident_blocks(function_for(kernel), threads, dynamic_bytes));
}

void get_handle(Handle* handle, const void* kernel) { give(handle, function_for(kernel).handle); }

/// So that a finding names a call that the user knows.
int serve_launch(const char* /*call*/, const std::function<void()>& work) {
  return serve_runtime("the launch", work);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
// These two touch nothing shared, and so need the lock only to fail.
extern "C" int __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t shared_bytes, Handle stream) {
  if (pending_count == pending.size())
    return serve_launch("", [] { refuse_feature("launches nested so deeply in each other's arguments"); });
  pending.at(pending_count++) = {grid, block, shared_bytes, stream};
  return 0;
}

extern "C" int __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* shared_bytes,
                                          Handle* stream) {
  if (pending_count == 0)
    return serve_launch("",
                        [] { throw Refusal(kMissingConfiguration, "a kernel is called without <<<>>>"); });
  const LaunchShape& shape = pending.at(--pending_count);
  std::tie(*grid, *block, *shared_bytes, *stream) =
      std::tie(shape.grid, shape.block, shape.shared_bytes, shape.stream);
  return 0;
}

// The program keeps this for good, so it must outlast a reset.
KERNSCOPE_EXPORT(serve_launch, __cudaGetKernel,
                 [](const void** handle, const void* kernel) { give(handle, kernel); })
KERNSCOPE_EXPORT(serve_launch, __cudaLaunchKernel, launch_kernel<false>)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
KERNSCOPE_RUNTIME(cudaLaunchKernel, launch_kernel<false>)
KERNSCOPE_RUNTIME(cudaLaunchCooperativeKernel, launch_kernel<true>)
KERNSCOPE_RUNTIME(cudaLaunchKernelExC, launch_configured)
KERNSCOPE_RUNTIME(cudaFuncGetAttributes, get_attributes)
KERNSCOPE_RUNTIME(cudaFuncSetAttribute, [](const void* kernel, FunctionAttribute which, int value) {
  set_attribute(function_for(kernel), which, value);
})
KERNSCOPE_RUNTIME(cudaFuncSetCacheConfig, [](const void* kernel) { function_for(kernel); })
KERNSCOPE_RUNTIME(cudaFuncGetName, [](const char** name, const void* kernel) {
  get_function_name(name, function_for(kernel).handle);
})
KERNSCOPE_RUNTIME(cudaFuncGetParamInfo,
                  [](const void* kernel, std::size_t index, std::size_t* offset, std::size_t* size) {
                    get_parameter_place(function_for(kernel).handle, index, offset, size);
                  })
KERNSCOPE_RUNTIME(cudaGetFuncBySymbol, get_handle)
KERNSCOPE_RUNTIME(cudaGetKernel, get_handle)
KERNSCOPE_RUNTIME(cudaOccupancyMaxActiveBlocksPerMultiprocessor, get_resident_blocks)
KERNSCOPE_RUNTIME(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, get_resident_blocks)
KERNSCOPE_RUNTIME(cudaLibraryLoadData, load_library)
KERNSCOPE_RUNTIME(cudaLibraryLoadFromFile, load_library_file)
KERNSCOPE_RUNTIME(cudaLibraryUnload, unload)
KERNSCOPE_RUNTIME(cudaLibraryGetKernel, get_function)
KERNSCOPE_RUNTIME(cudaLibraryGetGlobal, get_variable)
KERNSCOPE_RUNTIME(cudaLibraryGetManaged, get_managed_variable)

}  // namespace kernscope::core::exec::cuda
