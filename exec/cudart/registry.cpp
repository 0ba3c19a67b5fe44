#include "exec/cudart/registry.hpp"

#include <list>

#include "exec/cuda/context.hpp"
#include "exec/cudart/api.hpp"
#include "model/languages/cuda/code_image.hpp"

namespace kernscope::core::exec::cuda {
namespace {

struct Fatbin {
  const void* image = nullptr;
  Handle module = nullptr;
  /// The host reaches a __managed__ variable through a pointer, which we set.
  std::vector<std::pair<Address*, const char*>> managed;
};

struct Symbol {
  Fatbin* fatbin;
  const char* name;
};

using Symbols = std::map<const void*, Symbol>;

struct Registry {
  std::list<Fatbin> fatbins;
  Symbols kernels;
  Symbols variables;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

Module& module_of(Fatbin& fatbin) {
  if (live_resource(fatbin.module) != nullptr) return find<Module>(fatbin.module);
  Module& module = load_module(core::cuda::image_at(fatbin.image), current_context().handle);
  fatbin.module = module.handle;
  for (const auto& [pointer, name] : fatbin.managed) *pointer = variable_in(module, name).address;
  return module;
}

/// Registering starts nothing, so that a program that never uses the device pays nothing.
int serve_locked(const char* call, const std::function<void()>& work) {
  return serve_before_start(call, work);
}

void register_kernel(Fatbin* fatbin, const void* function, const char* /*symbol*/, const char* name) {
  registry().kernels[function] = {fatbin, name};
}

void register_variable(Fatbin* fatbin, const void* variable, const char* /*symbol*/, const char* name) {
  registry().variables[variable] = {fatbin, name};
}

void register_managed(Fatbin* fatbin, Address* pointer, const char* symbol, const char* name) {
  register_variable(fatbin, pointer, symbol, name);
  fatbin->managed.emplace_back(pointer, name);
}

/// Its module stays, since this runs at exit before destructors that may still use the module's variables.
void unregister(const Fatbin* fatbin) {
  for (Symbols* symbols : {&registry().kernels, &registry().variables})
    std::erase_if(*symbols, [&](const auto& entry) { return entry.second.fatbin == fatbin; });
}

}  // namespace

Function& function_for(const void* kernel) {
  const auto found = registry().kernels.find(kernel);
  if (found != registry().kernels.end())
    return function_in(module_of(*found->second.fatbin), found->second.name);
  require(live_resource(kernel) != nullptr, kernel != nullptr ? kInvalidHandle : kInvalidDeviceFunction,
          "the function is not a kernel");
  return find<Function>(kernel);
}

Allocation& variable_for(const void* symbol) {
  const auto found = registry().variables.find(symbol);
  if (found != registry().variables.end())
    return variable_in(module_of(*found->second.fatbin), found->second.name);
  Allocation* managed = allocation_at(address_of(symbol));
  if (managed == nullptr || !managed->is_variable)
    throw Refusal(kInvalidSymbol, "the symbol is not a __device__, __constant__ or __managed__ variable");
  return *managed;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void* __cudaRegisterFatBinary(const void* image) {
  Fatbin* fatbin = nullptr;
  serve_locked("__cudaRegisterFatBinary", [&] { fatbin = &registry().fatbins.emplace_back(Fatbin{image}); });
  return fatbin;
}

extern "C" bool __cudaInitModule(void* fatbin) {
  return serve_runtime("__cudaInitModule", [&] { module_of(*static_cast<Fatbin*>(fatbin)); }) == 0;
}

KERNSCOPE_EXPORT(serve_locked, __cudaRegisterFatBinaryEnd, [] {})
KERNSCOPE_EXPORT(serve_locked, __cudaUnregisterFatBinary, unregister)
KERNSCOPE_EXPORT(serve_locked, __cudaRegisterFunction, register_kernel)
KERNSCOPE_EXPORT(serve_locked, __cudaRegisterVar, register_variable)
KERNSCOPE_EXPORT(serve_locked, __cudaRegisterManagedVar, register_managed)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace kernscope::core::exec::cuda
