#include "exec/cuda/entry_points.hpp"

#include <dlfcn.h>

#include <map>

namespace kernscope::core::exec::cuda {
namespace {

constexpr int kNameNotFound = 1;
constexpr std::uint64_t kPerThreadForm = 2;
/// Most calls got their second form when pointers became 64 bits wide.
constexpr int kSecondForms = 3020;
constexpr int kNewestForm = 4;

int version_that_added(const std::string& symbol) {
  static const auto& later = *new std::map<std::string, int>{{"cuCtxCreate_v3", 11040},
                                                             {"cuCtxCreate_v4", 12050},
                                                             {"cuCtxGetDevice_v2", 13000},
                                                             {"cuCtxSynchronize_v2", 13000},
                                                             {"cuGetProcAddress_v2", 12000},
                                                             {"cuMemAdvise_v2", 12020},
                                                             {"cuMemPrefetchAsync_v2", 12020},
                                                             {"cuStreamGetCtx_v2", 12050},
                                                             {"cuStreamGetCaptureInfo_v2", 11030},
                                                             {"cuStreamGetCaptureInfo_v3", 12030}};
  const auto found = later.find(symbol);
  return found != later.end() ? found->second : kSecondForms;
}

void* own_symbol(const std::string& name) {
  static void* const library = [] {
    Dl_info self{};
    ::dladdr(&kSecondForms, &self);
    return ::dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return name.starts_with("cu") ? ::dlsym(library, name.c_str()) : nullptr;
}

void* form_in(const std::string& name, int version, std::string_view suffix) {
  if (name.find('_') != std::string::npos) return nullptr;
  for (int form = kNewestForm; form > 1; --form) {
    const std::string symbol = fmt::format("{}_v{}", name, form);
    if (void* function = own_symbol(symbol + std::string(suffix));
        function != nullptr && version >= version_that_added(symbol))
      return function;
  }
  return own_symbol(name + std::string(suffix));
}

/// NVIDIA's runtime needs these undocumented tables. NVRTC asks too, but does without.
void get_export_table() {
  const std::string caller = CallStack::here().module();
  if (caller.starts_with("libnvrtc") || caller.starts_with("libnvJitLink"))
    throw Refusal(kNotSupported, "", Blame::None);
  if (caller.starts_with("libcudart")) {
    fail(kNotSupported,
         fmt::format(
             "the program has loaded NVIDIA's {}, which cannot run on the emulator; build it with the nvcc "
             "of CUDA 13 and '-cudart shared', and do not load the runtime by its path",
             caller));
  }
  fail(kNotSupported,
       fmt::format(
           "{} has NVIDIA's runtime linked into it, which cannot run on the emulator; build it with 'nvcc "
           "-cudart shared' (in CMake, CUDA_RUNTIME_LIBRARY Shared)",
           caller));
}

}  // namespace

void find_entry_point(const char* name, void** function, int version, std::uint64_t flags, int* outcome) {
  require(name != nullptr, kInvalidValue, "the name is null");
  require_flags(flags, 3);
  give(function, nullptr);
  // Bindings for a later release ask for its calls as a matter of course.
  if (version > kCudaVersion) throw Refusal(kInvalidValue, "", Blame::None);
  const bool is_per_thread = flags == 0 ? means_per_thread_stream() : flags == kPerThreadForm;
  *function = form_in(name, version, is_per_thread ? "_ptsz" : "");
  give_if_asked(outcome, *function != nullptr ? 0 : kNameNotFound);
}

KERNSCOPE_EXPORT(serve_before_start, cuGetProcAddress_v2, find_entry_point)
KERNSCOPE_EXPORT(serve_before_start, cuGetProcAddress,
                 [](const char* name, void** function, int version, std::uint64_t flags) {
                   find_entry_point(name, function, version, flags, nullptr);
                   if (*function == nullptr) throw Refusal(kNotFound, "", Blame::None);
                 })
KERNSCOPE_EXPORT(serve_before_start, cuGetExportTable, get_export_table)

#define LACK(name) KERNSCOPE_LACK(serve_before_start, name)
#include "exec/cuda/lacking.inc"

}  // namespace kernscope::core::exec::cuda
