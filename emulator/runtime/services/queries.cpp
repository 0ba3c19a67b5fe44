#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

const Object* calls::find_object(const GroupState* state, DeviceAddress address) noexcept {
  try {
    return &state->group->launch().find_object(address);
  } catch (...) {
    *state->failure = std::current_exception();
    return state->objects;
  }
}

const Object* calls::find_object_with_heap(const GroupState* state, DeviceAddress address) noexcept {
  return find_object(state, address);
}

std::uint64_t calls::read_clock(GroupState* state, std::uint32_t /*item*/, std::uint32_t /*site*/) {
  return state->group->read_clock();
}

void calls::count_block(GroupState* state, std::uint32_t /*item*/, std::uint32_t /*site*/,
                        std::uint64_t block) {
  state->group->launch().block_runs[block].fetch_add(1, std::memory_order_relaxed);
}

}  // namespace kernscope::core::emulator
