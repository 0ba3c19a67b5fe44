#pragma once

#include "model/languages/stencil/stencil.hpp"
#include "model/languages/translation/code_writer.hpp"

namespace kernscope::core::stencil {

/// A group's part of a grid in local memory, with a halo, as one stage sees it.
struct Tile {
  std::size_t stage = 0;
  std::size_t grid = 0;
  Offset halo{};
};

/// Stages that one kernel computes, for one shape. Its parameters are `reads`, the passed tables and
/// `writes`.
struct Pass {
  [[nodiscard]] Geometry geometry() const;

  std::string kernel;
  Shape shape;
  std::size_t first_stage = 0;
  std::size_t end_stage = 0;
  std::vector<std::size_t> reads;
  std::vector<std::size_t> writes;
  Offset local{1, 1, 1};
  std::vector<Tile> tiles;  ///< None if they do not fit.
};

struct Schedule {
  /// Adds the passes for a shape, unless they are there. Throws InputError for an empty one or a wrong rank.
  void add(const Shape& shape, const DeviceLimits& limits);

  Stencil stencil;
  std::vector<Pass> passes;
  Identifiers kernel_names;
};

/// As much of a device as is used. Nearly all have it, so the emulator checks the very code that they run.
DeviceLimits room_in(const DeviceLimits& limits);

}  // namespace kernscope::core::stencil
