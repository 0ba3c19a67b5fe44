#include "exec/cuda/imports.hpp"

#include <link.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <span>
#include <string_view>

namespace kernscope::core::exec::cuda {
namespace {

/// The names of all that a module imports or exports.
std::string_view dynamic_strings(const dl_phdr_info& module) {
  const std::span segments(module.dlpi_phdr, module.dlpi_phnum);
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end()) return {};
  ElfW(Addr) start = 0;
  std::size_t size = 0;
  for (const auto* entry = std::bit_cast<const ElfW(Dyn)*>(module.dlpi_addr + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // The loader leaves a read-only section, such as the vDSO's, unrelocated.
  return {std::bit_cast<const char*>(start < module.dlpi_addr ? start + module.dlpi_addr : start), size};
}

}  // namespace

bool may_make_non_blocking_stream() {
  const auto imports_one = [](dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) -> int {
    // The driver and the runtime export them.
    if (std::filesystem::path(module->dlpi_name).filename().string().starts_with("libcuda")) return 0;
    const std::string_view names = dynamic_strings(*module);
    return names.find("cudaStreamCreateWith") != std::string_view::npos ||
           names.find("cuStreamCreate") != std::string_view::npos;
  };
  return ::dl_iterate_phdr(imports_one, nullptr) != 0;
}

}  // namespace kernscope::core::exec::cuda
