#pragma once

#include <map>

#include "exec/cuda/allocations.hpp"
#include "exec/cuda/resources.hpp"

namespace kernscope::core::exec::cuda {

/// Also a library, which belongs to no context.
struct Module : Resource {
  static constexpr std::string_view kNoun = "module";
  ~Module() override;
  [[nodiscard]] bool owns_others() const override { return true; }

  ProgramSource source;
  BuiltProgram program;
  int target = 0;                                                       ///< 75 for sm_75.
  std::map<std::string, std::vector<std::uint64_t>> parameter_offsets;  ///< By kernel.
  std::map<std::string, Allocation*> variables;
  std::map<std::string, Handle> functions;
  bool calls_malloc = false;
  bool is_bound_to_context = false;  ///< Libraries and the runtime's modules serve every context.
};

/// Also a library's kernel.
struct Function : Resource {
  static constexpr std::string_view kNoun = "function";
  const Module* module = nullptr;
  const KernelSignature* kernel = nullptr;
  int most_dynamic_bytes = 0;
  int carveout = -1;
  mutable bool may_stall = true;  ///< Until its first launch shows that it has no waiting loop.
};

Module& load_module(std::string_view image, Handle context);
Function& function_in(Module& module, const char* name);
Allocation& variable_in(const Module& module, const char* name);

/// In the kernel's parameter block.
std::uint64_t size_of(const Parameter& parameter);

// These serve modules and libraries alike, in both APIs.
void load_library(Handle* library, const void* image);
void load_library_file(Handle* library, const char* path);
void unload(Handle module);
void get_function(Handle* function, Handle module, const char* name);
void get_variable(Address* address, std::size_t* size, Handle module, const char* name);
void get_managed_variable(Address* address, std::size_t* size, Handle module, const char* name);

}  // namespace kernscope::core::exec::cuda
