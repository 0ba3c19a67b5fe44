#include "exec/common/host_pages.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <span>

namespace kernscope::core::exec {
namespace {

void* start_of_page(std::uint64_t page) { return std::bit_cast<void*>(page * page_size()); }

/// Nested functions, as Fortran has them, run a few instructions on the stack.
bool has_executable_stack() {
  const auto asks_for_it = [](dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) -> int {
    return std::ranges::any_of(std::span(module->dlpi_phdr, module->dlpi_phnum), [](const auto& header) {
      return header.p_type == PT_GNU_STACK && (header.p_flags & PF_X) != 0;
    });
  };
  return ::dl_iterate_phdr(asks_for_it, nullptr) != 0;
}

}  // namespace

std::uint64_t page_size() {
  static const auto size = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  return size;
}

void protect_pages(std::uint64_t first, std::uint64_t count, Protection protection) {
  static const int readable = has_executable_stack() ? PROT_READ | PROT_EXEC : PROT_READ;
  const int allowed = protection == Protection::Open ? readable | PROT_WRITE : readable;
  ::mprotect(start_of_page(first), count * page_size(),
             protection == Protection::Closed ? PROT_NONE : allowed);
}

bool is_writable_page(std::uint64_t page) {
  return ::madvise(start_of_page(page), page_size(), MADV_POPULATE_WRITE) == 0;
}

bool is_mapped(std::uint64_t address, std::uint64_t size) {
  return ::msync(start_of_page(address / page_size()), address % page_size() + size, MS_ASYNC) == 0;
}

}  // namespace kernscope::core::exec
