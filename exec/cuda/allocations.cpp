#include "exec/cuda/allocations.hpp"

#include <sys/mman.h>

#include <deque>
#include <map>

#include "emulator/abi/element_text.hpp"
#include "exec/common/host_area.hpp"
#include "exec/common/host_watch.hpp"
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

/// The same pages are mapped twice, so that the program's view can be protected while kernels use the other.
void map_with_margins(Allocation& allocation) {
  const std::uint64_t size = allocation.size;
  void* alias = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (alias == MAP_FAILED) run_out(size);
  void* whole = ::mmap(nullptr, size + 2 * kMargin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  allocation.address = address_of(whole) + kMargin;
  allocation.alias = static_cast<std::byte*>(alias);
  if (whole != MAP_FAILED &&
      ::mremap(alias, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, host_pointer(allocation.address)) != MAP_FAILED)
    return;
  ::munmap(alias, size);
  if (whole != MAP_FAILED) ::munmap(whole, size + 2 * kMargin);
  run_out(size);
}

void share_with_host(Allocation& allocation) {
  TrackedMemory& tracked = *allocation.tracked;
  emulator::HostMemory memory{.bytes = host_pointer(allocation.address)};
  tracked.area = HostArea::foreign();
  if (is_mapped_by_us(allocation)) {
    map_with_margins(allocation);
    if (allocation.is_variable)
      std::ranges::copy(session().host().contents(allocation.buffer), allocation.alias);
    memory = {.bytes = allocation.alias, .margin = kMargin, .is_new = !allocation.is_variable};
    tracked.area = std::make_shared<HostArea>(allocation.address, allocation.size, allocation.alias);
  }
  memory.address = emulator::DeviceAddress{tracked.on_host.address = allocation.address};
  session().host().move_to_host(allocation.buffer, memory);
}

/// Gives it its address, and enters it in the table.
Allocation& place(Allocation allocation) {
  catch_faults();
  allocation.tracked = std::make_shared<TrackedMemory>();
  allocation.tracked->array.name = allocation.name;
  if (!allocation.is_variable) allocation.tracked->made = allocation.life.made;
  if (allocation.kind != Kind::Device) share_with_host(allocation);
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

void free_buffer(const Allocation& allocation) {
  // A launch that is put aside may still refer to it.
  when_idle([buffer = allocation.buffer, alias = allocation.alias, size = allocation.size] {
    session().emulator().release(buffer);
    if (alias != nullptr) ::munmap(alias, size);
  });
}

void mark_freed(Allocation& allocation) {
  allocations().bytes -= allocation.size;
  allocation.life.end();
  allocations().freed.push_back(allocation.address);
  if (allocations().freed.size() > kRemembered) forget_oldest_freed();
}

void release(Allocation& allocation) {
  if (const auto area = allocation.tracked->area) area->forget(allocation.address, allocation.size);
  allocation.tracked = nullptr;
  free_buffer(allocation);
  if (allocation.kind == Kind::Registered) {
    allocations().bytes -= allocation.size;
    const Address key = allocation.address;  // A copy, since it goes with the entry.
    allocations().all.erase(key);
    return;
  }
  // The host then faults on a late use, as it would with a GPU.
  if (is_mapped_by_us(allocation))
    std::ignore = ::mmap(host_pointer(allocation.address), allocation.size, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  mark_freed(allocation);
}

void free_all_owned_by(Handle owner) {
  std::vector<Allocation*> owned;
  for (auto& [address, allocation] : allocations().all) {
    if (allocation.owner == owner && !allocation.is_freed() && !allocation.is_stream_ordered)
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

void expose(const Allocation& allocation) {
  if (allocation.kind == Kind::Registered) HostArea::foreign()->expose(allocation.address, allocation.size);
}

Allocation& require_allocation(Address address, std::uint64_t size, std::string_view role) {
  require(address != 0, kInvalidValue, "the {} is null", role);
  Allocation* near = allocation_near(address);
  if (near == nullptr) {
    throw Refusal(kInvalidValue,
                  fmt::format("the {} {}", role,
                              is_mapped(address) ? "is a host pointer, where device memory is needed"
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

void explain_fault(Address address, AccessKind kind, const CallStack& place) {
  const Allocation* near = allocation_near(address);
  if (near == nullptr || near->kind == Kind::Registered) return;
  const auto offset = static_cast<std::int64_t>(address - near->address);
  Finding finding{.kind = FindingKind::InvalidPointer,
                  .where = place.place(),
                  .related = near->history(),
                  .access = MemoryAccess{kind, near->name, near->name, offset, 1}};
  std::string fault = "is in the device's memory; copy it to the host first, or use managed memory";
  if (near->kind != Kind::Device && near->is_freed()) {
    fault = "was freed";
  } else if (near->kind != Kind::Device) {
    if (address - near->address < near->size) return;  // The program has protected it itself.
    finding.kind = FindingKind::OutOfBounds;
    fault = "has " + counted(near->size, "byte");
  }
  finding.message = fmt::format("the host {} {}, which {}", emulator::verb_of(kind),
                                emulator::element_text({near->name}, offset, 1), fault);
  session().report(finding);
}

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
