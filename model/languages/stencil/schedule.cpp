#include "model/languages/stencil/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/languages/stencil/generate.hpp"

namespace kernscope::core::stencil {
namespace {

constexpr std::uint64_t kGroupSize = 256;
/// A smaller group would gain less from its tiles than it loses.
constexpr std::uint64_t kLeastTiledGroup = 32;
/// The least that OpenCL promises.
constexpr std::uint64_t kLocalBytes = 32 << 10;

/// A stage is fused into the ones before it, unless it needs what they give at other points.
std::size_t end_of_pass(const Stencil& stencil, std::size_t first) {
  for (std::size_t stage = first + 1; stage < stencil.stages.size(); ++stage) {
    for (std::size_t earlier = first; earlier < stage; ++earlier) {
      if (stencil.stages[stage].has(Kind::AtNeighbour, stencil.result_of(earlier))) return stage;
    }
  }
  return stencil.stages.size();
}

void connect(const Stencil& stencil, Pass& pass) {
  const auto is_read = [&](std::size_t grid, std::size_t first, std::size_t end) {
    return std::ranges::any_of(std::span(stencil.stages).subspan(first, end - first),
                               [&](const Stage& stage) { return stage.reads(grid); });
  };
  for (std::size_t grid = 0; grid < stencil.result_of(pass.end_stage); ++grid) {
    if (grid < stencil.result_of(pass.first_stage)) {
      if (is_read(grid, pass.first_stage, pass.end_stage)) pass.reads.push_back(grid);
    } else if (grid + 1 == stencil.grids.size() || is_read(grid, pass.end_stage, stencil.stages.size())) {
      pass.writes.push_back(grid);
    }
  }
}

Offset halo_of(const Stage& stage, std::size_t grid) {
  Offset halo{};
  for (const Term& term : stage.terms) {
    if (term.expression.has(Kind::AtNeighbour, grid)) widen(halo, term.over);
  }
  return halo;
}

/// Doubles the shortest axis while there is room, since a cube has the least halo.
Offset group_within(std::uint64_t budget, const Shape& shape, const DeviceLimits& room) {
  Offset local{1, 1, 1};
  for (std::uint64_t items = 2; items <= budget; items *= 2) {
    std::int64_t* shortest = nullptr;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::uint64_t size = local[axis];
      const bool can_grow = size < shape[axis] && 2 * size <= room.max_local_size[shape.size() - 1 - axis];
      if (can_grow && (shortest == nullptr || local[axis] <= *shortest)) shortest = &local[axis];
    }
    if (shortest != nullptr) *shortest *= 2;
  }
  return local;
}

void fit(const Stencil& stencil, Pass& pass, const DeviceLimits& room) {
  for (std::size_t stage = pass.first_stage; stage < pass.end_stage; ++stage) {
    for (const std::size_t grid : pass.reads) {
      if (const Offset halo = halo_of(stencil.stages[stage], grid); halo != Offset{})
        pass.tiles.push_back({stage, grid, halo});
    }
  }
  const auto tiles_fit = [&](std::uint64_t budget) {
    pass.local = stencil.local_size.value_or(group_within(budget, pass.shape, room));
    std::uint64_t bytes = 0;
    for (const Tile& tile : pass.tiles) {
      std::uint64_t cells = 1;
      for (std::size_t axis = 0; axis < pass.local.size(); ++axis)
        cells *= pass.local[axis] + 2 * tile.halo[axis];
      bytes += std::min(cells, kLocalBytes) * size_of(stencil.type);
    }
    return bytes <= room.local_bytes;
  };
  for (std::uint64_t budget = room.max_group_size; !tiles_fit(budget); budget /= 2) {
    if (budget / 2 >= kLeastTiledGroup) continue;
    pass.tiles.clear();
    tiles_fit(room.max_group_size);
    return;
  }
}

}  // namespace

Geometry Pass::geometry() const {
  Geometry result{.rank = static_cast<unsigned>(shape.size())};
  Size3 group{1, 1, 1};
  for (unsigned axis = 0; axis < result.rank; ++axis) {
    const unsigned range_axis = result.rank - 1 - axis;
    group[range_axis] = local[axis];
    result.global[range_axis] = ((shape[axis] - 1) / local[axis] + 1) * local[axis];
  }
  result.local = group;
  return result;
}

void Schedule::add(const Shape& shape, const DeviceLimits& limits) {
  if (shape.size() != stencil.rank) {
    throw InputError(fmt::format("stencil '{}' has rank {}, but is given the shape [{}]", stencil.name,
                                 stencil.rank, fmt::join(shape, ", ")));
  }
  if (std::ranges::count(shape, 0) != 0) throw InputError("a stencil's grids cannot be empty");
  if (std::ranges::count(passes, shape, &Pass::shape) != 0) return;
  const std::string suffix = passes.empty() ? "" : fmt::format("_{}", fmt::join(shape, "x"));
  if (passes.empty()) kernel_names = Identifiers(own_identifiers());
  for (std::size_t first = 0; first < stencil.stages.size(); first = passes.back().end_stage) {
    Pass pass{.shape = shape, .first_stage = first, .end_stage = end_of_pass(stencil, first)};
    const std::string& result = stencil.grids[stencil.result_of(pass.end_stage - 1)];
    const bool is_last = pass.end_stage == stencil.stages.size();
    pass.kernel =
        kernel_names.claim(fmt::format("{}{}{}", stencil.name, is_last ? "" : '_' + result, suffix));
    connect(stencil, pass);
    fit(stencil, pass, room_in(limits));
    passes.push_back(std::move(pass));
  }
}

DeviceLimits room_in(const DeviceLimits& limits) {
  DeviceLimits room{.max_group_size = std::min(limits.max_group_size, kGroupSize),
                    .local_bytes = std::min({limits.local_bytes, limits.variable_local_bytes, kLocalBytes})};
  constexpr Size3 kLongest{kGroupSize, kGroupSize, 64};
  for (std::size_t axis = 0; axis < kLongest.size(); ++axis)
    room.max_local_size[axis] = std::min(limits.max_local_size[axis], kLongest[axis]);
  return room;
}

}  // namespace kernscope::core::stencil
