#pragma once

#include "exec/cuda/allocations.hpp"

namespace kernscope::core::exec::cuda {

void allocate_device(Address* address, std::size_t size);
void allocate_pitched(Address* address, std::size_t* pitch, std::size_t width, std::size_t height);
void allocate_managed(Address* address, std::size_t size, unsigned flags);
void allocate_pinned(Address* address, std::size_t size, unsigned flags);
void allocate_on_stream(Address* address, std::size_t size, Handle stream);
void register_host(Address address, std::size_t size, unsigned flags);

void free_device(Address address);
void free_pinned(Address address);
void free_on_stream(Address address, Handle stream);
void unregister_host(Address address);

void get_memory_info(std::size_t* free, std::size_t* total);
void get_device_pointer(Address* device, Address host, unsigned flags);
void get_pinned_flags(unsigned* flags, Address host);
/// Advice and prefetches change nothing here, but are checked.
void advise(Address address, std::size_t size);
void prefetch(Address address, std::size_t size, Handle stream);
void prefetch_to_location(Address address, std::size_t size, std::uint64_t location, unsigned flags,
                          Handle stream);
void attach_to_stream(Handle stream, Address address, std::size_t size, unsigned flags);

}  // namespace kernscope::core::exec::cuda
