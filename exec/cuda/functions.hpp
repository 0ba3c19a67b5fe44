#pragma once

#include "exec/cuda/modules.hpp"

namespace kernscope::core::exec::cuda {

// NOLINTNEXTLINE(performance-enum-size): programs pass it as an int.
enum class FunctionAttribute : int {
  MaxThreads = 0,
  SharedBytes = 1,
  ConstantBytes = 2,
  LocalBytes = 3,
  Registers = 4,
  PtxVersion = 5,
  BinaryVersion = 6,
  MaxDynamicBytes = 8,
  Carveout = 9,
  End = 16,
};

int attribute(const Function& function, FunctionAttribute which);
void set_attribute(Function& function, FunctionAttribute which, int value);

/// How many blocks one multiprocessor holds. Registers are not known, and so are taken never to limit it.
int resident_blocks(const Function& function, std::int64_t threads, std::uint64_t dynamic_bytes);

void get_function_name(const char** name, Handle function);
void get_parameter_place(Handle handle, std::size_t index, std::size_t* offset, std::size_t* size);

}  // namespace kernscope::core::exec::cuda
