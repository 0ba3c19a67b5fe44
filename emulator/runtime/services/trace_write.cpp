#include "emulator/runtime/memory/write_trace.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

void calls::trace_write(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                        std::uint64_t offset, std::uint64_t size) {
  if (object->buffer == nullptr || !object->buffer->trace) return;
  WriteTrace& trace = *object->buffer->trace;
  if (offset < trace.end && trace.start < offset + size) trace.groups.insert(state->group->index());
  if (!trace.is_stored.empty())
    std::fill_n(trace.is_stored.begin() + static_cast<std::ptrdiff_t>(offset), size, true);
  for (auto watched = trace.writers.lower_bound(offset);
       watched != trace.writers.end() && watched->first < offset + size; ++watched) {
    const LaunchState& launch = state->group->launch();
    const WorkItem who{state->group->index(), item};
    watched->second = {.where = launch.layout.sites[site].where,
                       .kernel = launch.kernel_name,
                       .work_item = global_id(launch, who),
                       .group = unflatten(who.group, launch.num_groups)};
    if (launch.layout.api == Api::Cuda) watched->second->thread = unflatten(item, launch.local_size);
  }
}

}  // namespace kernscope::core::emulator
