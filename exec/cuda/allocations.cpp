#include "exec/cuda/allocations.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <map>

#include "exec/common/session.hpp"
#include "exec/cuda/device.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::cuda {
namespace {

using Kind = Allocation::Kind;

/// How many freed allocations are remembered, and their addresses kept from use.
constexpr std::size_t kRemembered = 1 << 14;
/// Nothing else lies this near to memory that we map, so a stray pointer is still blamed on it.
constexpr std::uint64_t kMargin = 1 << 20;

struct Allocations {
  std::map<Address, Allocation> all;
  std::deque<Address> freed;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

Allocations& allocations() {
  static auto* const instance = new Allocations;
  return *instance;
}

bool is_mapped_by_us(const Allocation& allocation) {
  return allocation.kind == Kind::Managed || allocation.kind == Kind::Pinned;
}

/// The device that is imitated would have had room.
[[noreturn]] void run_out(std::uint64_t size) {
  throw Refusal(kOutOfMemory, fmt::format("this machine has not enough memory for {} bytes", size),
                Blame::Machine);
}

std::byte* map_with_margins(std::uint64_t size) {
  void* whole = ::mmap(nullptr, size + 2 * kMargin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED) run_out(size);
  std::byte* start = static_cast<std::byte*>(whole) + kMargin;
  if (::mprotect(start, size, PROT_READ | PROT_WRITE) == 0) return start;
  ::munmap(whole, size + 2 * kMargin);
  run_out(size);
}

/// Gives it its address, and enters it in the table.
Allocation& place(Allocation allocation) {
  if (is_mapped_by_us(allocation)) allocation.address = address_of(map_with_margins(allocation.size));
  if (allocation.kind == Kind::Managed && allocation.is_variable)
    std::ranges::copy(session().host().contents(allocation.buffer), host_pointer(allocation.address));
  if (allocation.kind != Kind::Device) {
    session().host().move_to_host(allocation.buffer, host_pointer(allocation.address),
                                  is_mapped_by_us(allocation) ? kMargin : 0);
  }
  const Address address = allocation.address = word_of(session().host().address_of(allocation.buffer));
  allocations().bytes += allocation.size;
  return allocations().all.insert_or_assign(address, std::move(allocation)).first->second;
}

void forget_oldest_freed() {
  const auto oldest = allocations().all.find(allocations().freed.front());
  allocations().freed.pop_front();
  if (oldest == allocations().all.end() || !oldest->second.is_freed()) return;
  if (is_mapped_by_us(oldest->second))
    ::munmap(host_pointer(oldest->first - kMargin), oldest->second.size + 2 * kMargin);
  allocations().all.erase(oldest);
}

bool is_near(const Allocation& allocation, Address address) {
  if (allocation.kind == Kind::Registered) return address - allocation.address < allocation.size;
  return address - allocation.address + kMargin < allocation.size + 2 * kMargin;
}

}  // namespace

Allocation& allocate(Kind kind, std::uint64_t size, Handle owner, Address host) {
  if (size > total_memory() - std::min(allocated_bytes(), total_memory()))
    throw Refusal(kOutOfMemory, fmt::format("there is no room for {} bytes", size), Blame::Warning);
  Allocation allocation{kind, fmt::format("allocation_{}", ++allocations().count), host, size};
  allocation.owner = owner;
  try {
    allocation.buffer = session().emulator().create_buffer({allocation.name, {{Scalar::U8}, {size}}});
  } catch (const BackendError&) {
    run_out(size);
  }
  return place(std::move(allocation));
}

Allocation& add_variable(const std::string& name, BufferHandle buffer, bool is_managed, Handle module) {
  return place({is_managed ? Kind::Managed : Kind::Device, name, 0, session().host().contents(buffer).size(),
                buffer, module, true});
}

void release(Allocation& allocation) {
  session().emulator().release(allocation.buffer);
  allocations().bytes -= allocation.size;
  if (allocation.kind == Kind::Registered) {
    const Address key = allocation.address;  // A copy, since it goes with the entry.
    allocations().all.erase(key);
    return;
  }
  // The host then faults on a late use, as it would with a GPU.
  if (is_mapped_by_us(allocation))
    std::ignore = ::mmap(host_pointer(allocation.address), allocation.size, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  allocation.life.end();
  allocations().freed.push_back(allocation.address);
  if (allocations().freed.size() > kRemembered) forget_oldest_freed();
}

void free_all_owned_by(Handle owner) {
  std::vector<Allocation*> owned;
  for (auto& [address, allocation] : allocations().all) {
    if (allocation.owner == owner && !allocation.is_freed() && !allocation.outlives_context)
      owned.push_back(&allocation);
  }
  for (Allocation* allocation : owned) release(*allocation);
}

Allocation* allocation_near(Address address) {
  auto& all = allocations().all;
  const auto after = all.upper_bound(address);
  if (after != all.begin() && is_near(std::prev(after)->second, address)) return &std::prev(after)->second;
  return after != all.end() && is_near(after->second, address) ? &after->second : nullptr;
}

Allocation* allocation_at(Address address) {
  Allocation* near = allocation_near(address);
  return near != nullptr && !near->is_freed() && address - near->address < near->size ? near : nullptr;
}

bool overlaps_allocation(Address address, std::uint64_t size) {
  const auto after = allocations().all.lower_bound(address);
  return allocation_at(address) != nullptr ||
         (after != allocations().all.end() && after->first - address < size);
}

bool is_host_address(Address address) {
  static const auto page = static_cast<Address>(::sysconf(_SC_PAGESIZE));
  return ::msync(host_pointer(address & -page), 1, MS_ASYNC) == 0;
}

Allocation& require_allocation(Address address, std::uint64_t size, std::string_view role) {
  require(address != 0, kInvalidValue, "the {} is null", role);
  Allocation* near = allocation_near(address);
  if (near == nullptr) {
    throw Refusal(kInvalidValue,
                  fmt::format("the {} {}", role,
                              is_host_address(address) ? "is a host pointer, where device memory is needed"
                                                       : "points into no allocation"));
  }
  if (near->is_freed())
    throw Refusal(kInvalidValue, fmt::format("the {} is in '{}', which was freed", role, near->name),
                  Blame::Error, near->history());
  const std::uint64_t offset = address - near->address;
  if (offset <= near->size && size <= near->size - offset) return *near;
  throw Refusal(kInvalidValue,
                fmt::format("the {} is out of bounds: {} at offset {} of '{}', which has {}", role,
                            counted(size, "byte"), static_cast<std::int64_t>(offset), near->name, near->size),
                Blame::Error, near->history());
}

std::uint64_t allocated_bytes() { return allocations().bytes; }

void report_leaks() {
  std::map<SourceLocation, std::pair<std::uint64_t, std::uint64_t>> leaks;
  for (const auto& [address, allocation] : allocations().all) {
    if (allocation.is_freed() || allocation.is_variable || allocation.owner == nullptr) continue;
    auto& [count, bytes] = leaks[allocation.life.made.place()];
    ++count;
    bytes += allocation.size;
  }
  for (const auto& [where, leak] : leaks)
    report_leak(where, "frees " + counted(leak.first, "allocation"),
                fmt::format(", of {} in all", counted(leak.second, "byte")));
}

}  // namespace kernscope::core::exec::cuda
