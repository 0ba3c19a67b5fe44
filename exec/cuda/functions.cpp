#include "exec/cuda/functions.hpp"

#include "exec/cuda/device.hpp"

namespace kernscope::core::exec::cuda {
namespace {

/// The most with which a multiprocessor can be full.
constexpr int kRegisters = 32;
constexpr std::uint64_t kSharedGranule = 128;

void get_attribute(int* value, FunctionAttribute which, Handle function) {
  give(value, attribute(find<Function>(function), which));
}

void get_resident_blocks(int* blocks, Handle function, int threads, std::size_t dynamic_bytes) {
  give(blocks, resident_blocks(find<Function>(function), threads, dynamic_bytes));
}

/// The largest block among those that keep the most threads resident.
void suggest_block(int* grid, int* block, Handle handle, std::size_t (*bytes_for)(int), std::size_t bytes,
                   int limit) {
  const auto& function = find<Function>(handle);
  require(limit >= 0, kInvalidValue, "the limit is negative");
  const int warp = attribute(DeviceAttribute::WarpSize);
  const int most =
      std::min(attribute(function, FunctionAttribute::MaxThreads), limit != 0 ? limit : INT32_MAX);
  give(grid, 0);
  give(block, 0);
  for (int threads = most; threads > 0; threads = (threads - 1) / warp * warp) {
    const int blocks = resident_blocks(function, threads, bytes_for != nullptr ? bytes_for(threads) : bytes) *
                       attribute(DeviceAttribute::Multiprocessors);
    if (blocks * threads > *grid * *block) std::tie(*grid, *block) = std::pair(blocks, threads);
  }
}

}  // namespace

int attribute(const Function& function, FunctionAttribute which) {
  const KernelSignature& kernel = *function.kernel;
  switch (which) {
    case FunctionAttribute::MaxThreads:
      return static_cast<int>(std::min<std::uint64_t>(kernel.required_local_size
                                                          ? volume(*kernel.required_local_size)
                                                          : kernel.max_group_size.value_or(kNoLimit),
                                                      attribute(DeviceAttribute::MaxThreadsPerBlock)));
    case FunctionAttribute::SharedBytes: return static_cast<int>(kernel.local_bytes);
    case FunctionAttribute::ConstantBytes: return static_cast<int>(kernel.constant_bytes);
    case FunctionAttribute::Registers: return kRegisters;
    case FunctionAttribute::PtxVersion: return function.module->target;
    case FunctionAttribute::BinaryVersion: return architecture();
    case FunctionAttribute::MaxDynamicBytes: return function.most_dynamic_bytes;
    case FunctionAttribute::Carveout: return function.carveout;
    default:
      require(which > FunctionAttribute::MaxThreads && which < FunctionAttribute::End, kInvalidValue,
              "attribute {} is not known", static_cast<int>(which));
      return 0;
  }
}

void set_attribute(Function& function, FunctionAttribute which, int value) {
  if (which == FunctionAttribute::MaxDynamicBytes) {
    const int most = attribute(DeviceAttribute::SharedBytesOnRequest) -
                     attribute(function, FunctionAttribute::SharedBytes);
    require(value >= 0 && value <= most, kInvalidValue,
            "kernel '{}' can have from 0 to {} bytes of dynamic shared memory, not {}", function.kernel->name,
            most, value);
    function.most_dynamic_bytes = value;
  } else if (which == FunctionAttribute::Carveout) {
    require(value >= -1 && value <= 100, kInvalidValue, "the carveout is {}, not a percentage or -1", value);
    function.carveout = value;
  } else {
    if (which > FunctionAttribute::Carveout && which < FunctionAttribute::End) refuse_feature("clusters");
    throw Refusal(kInvalidValue, fmt::format("attribute {} cannot be set", static_cast<int>(which)));
  }
}

int resident_blocks(const Function& function, std::int64_t threads, std::uint64_t dynamic_bytes) {
  require(threads > 0, kInvalidValue, "the block has {} threads", threads);
  if (threads > attribute(function, FunctionAttribute::MaxThreads) ||
      std::cmp_greater(dynamic_bytes, function.most_dynamic_bytes))
    return 0;
  const int warp = attribute(DeviceAttribute::WarpSize);
  const std::uint64_t bytes =
      function.kernel->local_bytes + dynamic_bytes + attribute(DeviceAttribute::ReservedSharedBytes);
  const std::uint64_t granules = std::max<std::uint64_t>((bytes + kSharedGranule - 1) / kSharedGranule, 1);
  return std::min({attribute(DeviceAttribute::BlocksPerMultiprocessor),
                   attribute(DeviceAttribute::ThreadsPerMultiprocessor) / warp /
                       static_cast<int>((threads + warp - 1) / warp),
                   static_cast<int>(attribute(DeviceAttribute::SharedBytesPerMultiprocessor) /
                                    kSharedGranule / granules)});
}

void get_function_name(const char** name, Handle function) {
  give(name, find<Function>(function).kernel->symbol.c_str());
}

void get_parameter_place(Handle handle, std::size_t index, std::size_t* offset, std::size_t* size) {
  const auto& function = find<Function>(handle);
  // This is how the parameters are counted.
  if (index >= function.kernel->parameters.size()) throw Refusal(kInvalidValue, "", Blame::None);
  give(offset, function.module->parameter_offsets.at(function.kernel->symbol).at(index));
  give_if_asked(size, size_of(function.kernel->parameters[index]));
}

KERNSCOPE_DRIVER(cuFuncGetAttribute, get_attribute)
KERNSCOPE_DRIVER(cuKernelGetAttribute, get_attribute)
KERNSCOPE_DRIVER(cuFuncSetAttribute, [](Handle function, FunctionAttribute which, int value) {
  set_attribute(find<Function>(function), which, value);
})
KERNSCOPE_DRIVER(cuKernelSetAttribute, [](FunctionAttribute which, int value, Handle function) {
  set_attribute(find<Function>(function), which, value);
})
KERNSCOPE_DRIVER(cuFuncSetCacheConfig, [](Handle function) { find<Function>(function); })
KERNSCOPE_DRIVER(cuKernelSetCacheConfig, [](Handle function) { find<Function>(function); })
// PyCUDA calls this before each launch. Only cuLaunchGrid, which we lack, would use the shape.
KERNSCOPE_DRIVER(cuFuncSetBlockShape, [](Handle function) { find<Function>(function); })
KERNSCOPE_DRIVER(cuFuncGetName, get_function_name)
KERNSCOPE_DRIVER(cuKernelGetName, get_function_name)
KERNSCOPE_DRIVER(cuFuncGetModule,
                 [](Handle* module, Handle function) { give(module, find<Function>(function).owner); })
KERNSCOPE_DRIVER(cuFuncGetParamInfo, get_parameter_place)
KERNSCOPE_DRIVER(cuKernelGetParamInfo, get_parameter_place)
KERNSCOPE_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, get_resident_blocks)
KERNSCOPE_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, get_resident_blocks)
KERNSCOPE_DRIVER(cuOccupancyMaxPotentialBlockSize, suggest_block)
KERNSCOPE_DRIVER(cuOccupancyMaxPotentialBlockSizeWithFlags, suggest_block)

}  // namespace kernscope::core::exec::cuda
