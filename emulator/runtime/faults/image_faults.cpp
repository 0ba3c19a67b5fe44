#include <fmt/format.h>

#include <cstring>

#include "emulator/abi/image_call.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

void calls::bad_pixel(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t object,
                      std::int64_t x, std::int64_t y, std::int64_t z, std::uint64_t form) {
  state->group->report(FindingKind::OutOfBounds, site, item, [&] {
    const LaunchState& launch = state->group->launch();
    const ObjectInfo& image = launch.layout.objects[object];
    Size3 extent{};
    std::memcpy(
        extent.data(),
        state->arguments + launch.layout.argument_offsets[image.parameter.value_or(0)] + kExtentOffset,
        sizeof extent);
    const unsigned axes = form & ~kWritesPixel;
    const std::array at{x, y, z};
    Description description{fmt::format(
        "{} pixel ({}) of image '{}', whose size is {}", (form & kWritesPixel) != 0 ? "writes" : "reads",
        fmt::join(at.begin(), at.begin() + axes, ", "), image.declaration.name, format_size(extent, axes))};
    description.access = access_to(launch.objects[object],
                                   (form & kWritesPixel) != 0 ? AccessKind::Write : AccessKind::Read, 0, 0);
    if ((form & kWritesPixel) == 0)
      description.notes.push_back({{}, "a sampler that clamps or repeats may read beyond the edge"});
    return description;
  });
}

void calls::misuse_image(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t message) {
  Group& group = *state->group;
  group.report(FindingKind::ArgumentType, site, item,
               [&] { return Description{group.launch().layout.image_misuses[message]}; });
}

}  // namespace kernscope::core::emulator
