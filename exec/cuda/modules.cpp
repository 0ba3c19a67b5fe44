#include "exec/cuda/modules.hpp"

#include "exec/common/session.hpp"
#include "exec/cuda/context.hpp"
#include "exec/cuda/device.hpp"
#include "exec/cuda/imports.hpp"
#include "model/languages/cuda/code_image.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/source/names.hpp"
#include "model/support/round_up.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::cuda {
namespace {

// Of CUjit_option. Each log's size is the option after it.
constexpr int kInfoLog = 3;
constexpr int kErrorLog = 5;

std::string ptx_of(std::string_view image) {
  try {
    if (auto ptx = core::cuda::ptx_in(image, architecture())) return *std::move(ptx);
  } catch (const InputError& error) {
    throw Refusal(kInvalidImage, error.what());
  }
  fail(kNoBinaryForGpu,
       "the program's kernels are machine code only, and the emulator needs their PTX; build them with 'nvcc "
       "-arch=sm_75' or '-gencode arch=compute_75,code=compute_75', or a cubin with -lineinfo");
}

std::vector<std::uint64_t> offsets_of(const ptx::Function& kernel) {
  std::vector<std::uint64_t> offsets;
  std::uint64_t end = 0;
  for (const ptx::Variable& parameter : kernel.parameters) {
    offsets.push_back(round_up(end, parameter.alignment));
    end = offsets.back() + parameter.size;
  }
  return offsets;
}

void add_variables(Module& module, const ptx::Module& syntax) {
  for (const auto& [symbol, buffer] : session().host().symbols_of(module.program.handle)) {
    const ptx::Variable* declared = find_named(syntax.variables, symbol);
    module.variables[symbol] = &add_variable(core::cuda::source_name(symbol), buffer,
                                             declared != nullptr && declared->managed, module.handle);
  }
}

std::string_view image_of(const void* image) {
  require(image != nullptr, kInvalidValue, "the image is null");
  return core::cuda::image_at(image);
}

std::string file_of(const char* path) {
  require(path != nullptr, kInvalidValue, "the path is null");
  try {
    return read_bytes(path);
  } catch (const InputError& error) {
    throw Refusal(kFileNotFound, error.what(), Blame::Warning);
  }
}

void load_in_context(Handle* module, std::string_view image) {
  give(module, nullptr);
  Module& loaded = load_module(image, current_context().handle);
  loaded.is_bound_to_context = true;
  *module = loaded.handle;
}

void load_data(Handle* module, const void* image) { load_in_context(module, image_of(image)); }

void load_with_logs(Handle* module, const void* image, unsigned count, const int* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr), kInvalidValue,
          "a list of options is null");
  const auto write_log = [&](int option, std::string_view text) {
    const auto value_of = [&](int wanted) {
      return values + (std::find(options, options + count, wanted) - options);
    };
    void** log = value_of(option);
    void** room = value_of(option + 1);
    if (log == values + count || room == values + count || *log == nullptr || *room == nullptr) return;
    const std::size_t size =
        text.copy(static_cast<char*>(*log), static_cast<unsigned>(address_of(*room)) - 1);
    static_cast<char*>(*log)[size] = '\0';
    *room = host_pointer(size);
  };
  write_log(kInfoLog, "");
  try {
    load_data(module, image);
    write_log(kErrorLog, "");
  } catch (const Refusal& refusal) {
    write_log(kErrorLog, refusal.what());
    throw;
  }
}

void same_handle(Handle* result, Handle handle) {
  find<Resource>(handle);
  give(result, handle);
}

}  // namespace

Module::~Module() { session().emulator().release(program.handle); }

Module& load_module(std::string_view image, Handle context) {
  ProgramSource source{.text = ptx_of(image)};
  source.path =
      fmt::format("module-{:08x}.ptx", static_cast<std::uint32_t>(std::hash<std::string>()(source.text)));
  session().add_source(source.path, source.text);
  ptx::Module syntax;
  BuiltProgram program;
  try {
    syntax = ptx::parse(source.text, source.path, ptx::Bodies::Outlined);
    program = session().emulator().build(source);
  } catch (const InputError& error) {
    // It may well be PTX that a GPU would take, so the run must not pass for checked.
    session().report(Failure{error.where(), error.what()});
    throw Refusal(kInvalidPtx, fmt::format("line {}: {}", error.where().line, error.what()), Blame::None);
  }
  auto& module = publish<Module>(context);
  module.source = std::move(source);
  module.program = std::move(program);
  module.target = static_cast<int>(syntax.target);
  // A kernel can race with a dependent launch, or a non-blocking stream, that comes only after it.
  if (module.source.text.find("griddepcontrol") != std::string::npos || may_make_non_blocking_stream())
    expect_concurrency();
  module.calls_malloc = find_named(syntax.functions, "malloc") != nullptr;
  for (const ptx::Function& function : syntax.functions) {
    if (function.is_kernel) module.parameter_offsets[function.name] = offsets_of(function);
  }
  add_variables(module, syntax);
  return module;
}

// Programs look for optional kernels and variables by asking.
Function& function_in(Module& module, const char* name) {
  require(name != nullptr, kInvalidValue, "the name is null");
  if (const auto known = module.functions.find(name); known != module.functions.end())
    return find<Function>(known->second);
  const auto kernel = std::ranges::find(module.program.kernels, name, &KernelSignature::symbol);
  if (kernel == module.program.kernels.end())
    throw Refusal(kNotFound, fmt::format("the module has no kernel '{}'", name), Blame::Warning);
  auto& function = publish<Function>(module.handle);
  function.module = &module;
  function.kernel = &*kernel;
  function.most_dynamic_bytes =
      attribute(DeviceAttribute::SharedBytesPerBlock) - static_cast<int>(kernel->local_bytes);
  module.functions[name] = function.handle;
  return function;
}

Allocation& variable_in(const Module& module, const char* name) {
  require(name != nullptr, kInvalidValue, "the name is null");
  const auto found = module.variables.find(name);
  if (found == module.variables.end())
    throw Refusal(kNotFound, fmt::format("the module has no variable '{}'", name), Blame::Warning);
  return *found->second;
}

std::uint64_t size_of(const Parameter& parameter) {
  return parameter.kind == ParameterKind::GlobalPointer ? sizeof(Address) : parameter.size;
}

void load_library(Handle* library, const void* image) {
  give(library, load_module(image_of(image), nullptr).handle);
}
void load_library_file(Handle* library, const char* path) {
  give(library, load_module(file_of(path), nullptr).handle);
}
void unload(Handle module) {
  find<Module>(module);
  drain_if_current();
  destroy_handle<Module>(module);
}

void get_function(Handle* function, Handle module, const char* name) {
  give(function, function_in(find<Module>(module), name).handle);
}

void get_variable(Address* address, std::size_t* size, Handle module, const char* name) {
  const Allocation& variable = variable_in(find<Module>(module), name);
  require(address != nullptr || size != nullptr, kInvalidValue, "both pointers for the result are null");
  give_if_asked(address, variable.address);
  give_if_asked(size, variable.size);
}

void get_managed_variable(Address* address, std::size_t* size, Handle module, const char* name) {
  if (variable_in(find<Module>(module), name).kind != Allocation::Kind::Managed)
    throw Refusal(kNotFound, fmt::format("variable '{}' is not managed", name), Blame::Warning);
  get_variable(address, size, module, name);
}

KERNSCOPE_DRIVER(cuModuleLoad,
                 [](Handle* module, const char* path) { load_in_context(module, file_of(path)); })
KERNSCOPE_DRIVER(cuModuleLoadData, load_data)
KERNSCOPE_DRIVER(cuModuleLoadDataEx, load_with_logs)
KERNSCOPE_DRIVER(cuModuleLoadFatBinary, load_data)
KERNSCOPE_DRIVER(cuModuleUnload, [](Handle module) {
  require(find<Module>(module).owner != nullptr, kNotPermitted,
          "the module is a library's, and goes with that");
  unload(module);
})
KERNSCOPE_DRIVER(cuModuleGetFunction, get_function)
KERNSCOPE_DRIVER(cuModuleGetGlobal_v2, get_variable)
KERNSCOPE_DRIVER(cuModuleGetLoadingMode, [](int* mode) { give(mode, 1); })
KERNSCOPE_DRIVER(cuLibraryLoadData, load_library)
KERNSCOPE_DRIVER(cuLibraryLoadFromFile, load_library_file)
KERNSCOPE_DRIVER(cuLibraryUnload, unload)
KERNSCOPE_DRIVER(cuLibraryGetKernel, get_function)
KERNSCOPE_DRIVER(cuLibraryGetGlobal, get_variable)
KERNSCOPE_DRIVER(cuLibraryGetManaged, get_managed_variable)
KERNSCOPE_DRIVER(cuLibraryGetModule, same_handle)
KERNSCOPE_DRIVER(cuKernelGetFunction, same_handle)

}  // namespace kernscope::core::exec::cuda
