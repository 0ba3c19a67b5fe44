#pragma once

#include <cstdint>

// The process's own pages, by their numbers. A signal's handler may call these.
namespace kernscope::core::exec {

enum class Protection : std::uint8_t { Open, ReadOnly, Closed };

std::uint64_t page_size();
void protect_pages(std::uint64_t first, std::uint64_t count, Protection protection);
bool is_writable_page(std::uint64_t page);
bool is_mapped(std::uint64_t address, std::uint64_t size = 1);

}  // namespace kernscope::core::exec
