#include "emulator/runtime/services/observer.hpp"

namespace kernscope::core::emulator {

void calls::keep_bytes(GroupState* state, const Object* object, std::uint64_t offset, std::uint64_t size) {
  state->group->observer->keep({object, offset, size});
}

void calls::observe_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                           std::uint64_t offset, std::uint64_t size, std::uint32_t wrote) {
  state->group->observer->observe(item, site, {object, offset, size}, wrote != 0);
}

void calls::descend(GroupState* state, std::uint32_t item, std::uint32_t call) {
  state->group->observer->descend(item, call);
}

void calls::ascend(GroupState* state, std::uint32_t item) { state->group->observer->ascend(item); }

}  // namespace kernscope::core::emulator
