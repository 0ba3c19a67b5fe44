#include "emulator/runtime/memory/touch_marks.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

void calls::mark_touch(const Object* object, std::uint64_t offset, std::uint64_t size, std::uint32_t layer,
                       std::uint32_t number) noexcept {
  if (object->marks[layer] == nullptr || size == 0) return;
  const unsigned shift = TouchLayer::numbered(layer).shift;
  mark_granules(object->marks[layer], offset >> shift, ((offset + size - 1) >> shift) + 1,
                static_cast<std::uint8_t>(number));
}

}  // namespace kernscope::core::emulator
