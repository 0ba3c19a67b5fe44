#include "exec/opencl/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "exec/common/session.hpp"
#include "exec/opencl/dispatch.hpp"
#include "model/types/image_codes.hpp"

namespace kernscope::core::exec::opencl {
namespace {

void require_host_access(const Memory& memory, bool writes) {
  const cl_mem_flags forbidding =
      CL_MEM_HOST_NO_ACCESS | (writes ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY);
  require((memory.flags & forbidding) == 0, CL_INVALID_OPERATION,
          "the object was made with a flag that forbids the host to {} it", writes ? "write" : "read");
}

Rect within_root(const Region& region) {
  Rect rect = region.rect;
  rect.offset += region.memory->offset_in_root();
  return rect;
}

Access access_to(AccessKind kind, const Region& region) {
  return region.memory->access_to(kind, region.rect);
}

/// For what has no host pointer, and so is mapped in place.
void for_each_row(Memory& root, const Rect& rect,
                  void (HostAccess::*visit)(BufferHandle, std::uint64_t, std::uint64_t)) {
  for (std::uint64_t row = 0; row < rect.rows() && !root.is_lent(); ++row) {
    root.open(rect.start_of(row), rect.extent[0]);
    (session().host().*visit)(root.own_storage(), rect.start_of(row), rect.extent[0]);
  }
}

/// OpenCL calls this an error, but drivers allow it, so the call succeeds.
void warn_if_mapped_for_writing(const Region& region) {
  for (const Mapping& mapping : region.memory->root().mappings) {
    if (!mapping.writes || mapping.is_ending || !overlap(mapping.rect, within_root(region))) continue;
    session().report({.kind = FindingKind::ApiMisuse,
                      .severity = Severity::Warning,
                      .message = "maps bytes for writing that are already mapped for writing",
                      .where = CallStack::here().place(),
                      .related = {{mapping.caller.place(), "they were mapped here"}}});
    return;
  }
}

void enqueue_unmap(const Command& command, cl_mem id, void* pointer) {
  const auto memory = command.find<Memory>(id);
  std::list<Mapping>& mappings = memory->root().mappings;
  const auto mapping = std::ranges::find_if(mappings, [&](const Mapping& one) {
    return one.through == memory.get() && one.pointer == pointer && !one.is_ending;
  });
  require(mapping != mappings.end(), CL_INVALID_VALUE,
          "the pointer is not one at which this object is mapped");
  mapping->is_ending = true;
  command.submit(CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE, [memory, mapping](exec::Command& running) {
    Memory& root = memory->root();
    if (mapping->writes) {
      for_each_row(root, mapping->rect, &HostAccess::find_host_writes);
      Access access = root.access_to(AccessKind::Write, mapping->rect);
      access.record.concerns_host = false;
      record_accesses(running, {&access, 1});
    }
    root.mappings.erase(mapping);
  });
}

void enqueue_migration(const Command& command, cl_uint objects, const cl_mem* ids,
                       cl_mem_migration_flags flags) {
  require(objects != 0 && ids != nullptr, CL_INVALID_VALUE, "no memory object is given");
  for (cl_uint i = 0; i < objects; ++i) std::ignore = command.find<Memory>(ids[i]);
  constexpr cl_mem_migration_flags kKnown =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~kKnown) == 0, CL_INVALID_VALUE, "{:#x} is no set of migration flags", flags);
  command.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, CL_FALSE);
}

Reply memory_info(cl_mem id, cl_mem_info name) {
  const auto memory = find<Memory>(id);
  const std::optional<ImageFacts>& image = memory->image;
  switch (name) {
    case CL_MEM_TYPE: return Reply::of<cl_uint>(image ? object_code(image->kind) : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return Reply::of<cl_mem_flags>(memory->flags);
    case CL_MEM_SIZE: return Reply::of<std::size_t>(memory->size);
    case CL_MEM_HOST_PTR: return Reply::pointer(memory->host_address(0));
    case CL_MEM_MAP_COUNT:
      return Reply::of<cl_uint>(std::ranges::count(memory->root().mappings, memory.get(), &Mapping::through));
    case CL_MEM_ASSOCIATED_MEMOBJECT: return Reply::pointer(id_of(memory->parent));
    case CL_MEM_OFFSET: return Reply::of<std::size_t>(memory->offset);
    case CL_MEM_USES_SVM_POINTER: return Reply::of<cl_bool>(CL_FALSE);
    case CL_MEM_PROPERTIES: return Reply::list(memory->properties);
    default: return memory->common_info(name, CL_MEM_CONTEXT, CL_MEM_REFERENCE_COUNT);
  }
}

}  // namespace

Region::Region(std::shared_ptr<Memory> object, const Rect& bytes) : memory(std::move(object)), rect(bytes) {
  rect.require_within(memory->size, "the buffer");
}

std::shared_ptr<Memory> find_buffer(const Command& command, cl_mem id) {
  auto memory = command.find<Memory>(id);
  require(!memory->image, CL_INVALID_MEM_OBJECT, "an image is given where a buffer is needed");
  return memory;
}

void transfer(const Command& command, cl_command_type type, cl_bool is_blocking, const Region& from, void* to,
              const Rect& layout) {
  require(to != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  require_host_access(*from.memory, false);
  command.submit(type, is_blocking, [from, to, layout](exec::Command& running) {
    std::array accesses{access_to(AccessKind::Read, from), access_to_host(AccessKind::Write, to, layout)};
    record_accesses(running, accesses);
    for (std::uint64_t row = 0; row < layout.rows(); ++row) {
      const auto bytes = from.memory->fresh_bytes(from.rect.start_of(row), layout.extent[0]);
      std::memmove(static_cast<std::byte*>(to) + layout.start_of(row), bytes.data(), bytes.size());
    }
  });
}

void transfer(const Command& command, cl_command_type type, cl_bool is_blocking, const Region& to,
              const void* from, const Rect& layout) {
  require(from != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  require_host_access(*to.memory, true);
  command.submit(type, is_blocking, [from, to, layout](exec::Command& running) {
    std::array accesses{access_to_host(AccessKind::Read, from, layout), access_to(AccessKind::Write, to)};
    record_accesses(running, accesses);
    for (std::uint64_t row = 0; row < layout.rows(); ++row) {
      const auto bytes = to.memory->bytes(to.rect.start_of(row), layout.extent[0]);
      std::memmove(bytes.data(), static_cast<const std::byte*>(from) + layout.start_of(row), bytes.size());
      to.memory->mark_written(to.rect.start_of(row), bytes.size());
    }
  });
}

void enqueue_copy(const Command& command, cl_command_type type, const Region& from, const Region& to) {
  require(&from.memory->root() != &to.memory->root() || !overlap(within_root(from), within_root(to)),
          CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  command.submit(type, CL_FALSE, [from, to](exec::Command& running) {
    std::array accesses{access_to(AccessKind::Read, from), access_to(AccessKind::Write, to)};
    record_accesses(running, accesses);
    for (std::uint64_t row = 0; row < from.rect.rows(); ++row)
      copy_bytes(*from.memory, from.rect.start_of(row), *to.memory, to.rect.start_of(row), to.rect.extent[0]);
  });
}

void enqueue_fill(const Command& command, cl_command_type type, const Region& region, Bytes pattern) {
  command.submit(type, CL_FALSE, [region, pattern = std::move(pattern)](exec::Command& running) {
    Access access = access_to(AccessKind::Write, region);
    record_accesses(running, {&access, 1});
    const Rect& rect = region.rect;
    for (std::uint64_t row = 0; row < rect.rows() && rect.extent[0] != 0; ++row) {
      const auto bytes = region.memory->bytes(rect.start_of(row), rect.extent[0]);
      std::ranges::copy(pattern, bytes.begin());
      for (std::size_t done = pattern.size(); done < bytes.size(); done *= 2)
        std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
      region.memory->mark_written(rect.start_of(row), bytes.size());
    }
  });
}

void* enqueue_map(const Command& command, cl_command_type type, cl_bool is_blocking, const Region& region,
                  cl_map_flags flags) {
  require(flags <= (CL_MAP_READ | CL_MAP_WRITE) || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
          "{:#x} is no valid set of map flags", flags);
  Memory& memory = *region.memory;
  const bool writes = flags != CL_MAP_READ;
  if ((flags & CL_MAP_READ) != 0) require_host_access(memory, false);
  if (writes) require_host_access(memory, true);
  if (writes) warn_if_mapped_for_writing(region);
  std::byte* pointer = memory.host_address(region.rect.offset);
  if (pointer == nullptr) pointer = memory.bytes(region.rect.offset, 0).data();
  const bool is_alone = std::ranges::none_of(
      memory.root().mappings, [&](const Mapping& other) { return overlap(other.rect, within_root(region)); });
  const auto has_begun = std::make_shared<bool>(false);
  memory.root().mappings.push_back(
      {&memory, pointer, within_root(region), writes, CallStack::here(), has_begun});
  command.submit(type, is_blocking, [=](exec::Command& running) {
    *has_begun = true;
    // The pattern must not be read, nor replace what the host has stored through another mapping.
    if (is_alone && (flags & CL_MAP_READ) == 0)
      for_each_row(region.memory->root(), within_root(region), &HostAccess::expect_host_writes);
    std::vector accesses{access_to(writes ? AccessKind::Write : AccessKind::Read, region)};
    accesses[0].record.concerns_host = false;
    accesses[0].record.verb = "maps";
    // On a device the pointer leads to nothing of use until the command is complete.
    if (is_alone && is_blocking == CL_FALSE)
      accesses.push_back(region.memory->access_to_mapping(region.rect));
    record_accesses(running, accesses);
  });
  return pointer;
}

void serve_memory(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clRetainMemObject, retain<Memory>);
  KERNSCOPE_SERVE(clReleaseMemObject, release<Memory>);
  KERNSCOPE_SERVE(clSetMemObjectDestructorCallback, add_destructor_callback<Memory>);
  KERNSCOPE_SERVE(clGetMemObjectInfo, memory_info);
  KERNSCOPE_SERVE(clEnqueueUnmapMemObject, kEnqueue<enqueue_unmap>);
  KERNSCOPE_SERVE(clEnqueueMigrateMemObjects, kEnqueue<enqueue_migration>);
}

}  // namespace kernscope::core::exec::opencl
