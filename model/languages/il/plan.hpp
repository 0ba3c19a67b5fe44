#pragma once

#include <span>

#include "model/languages/il/generate.hpp"
#include "model/languages/translation/translation.hpp"

namespace kernscope::core::il {

/// How a resource lies in its buffer. Sizes count elements.
struct Layout {
  [[nodiscard]] std::array<std::int32_t, 4> as_argument() const;

  std::uint64_t width = 0;
  std::uint64_t height = 1;
  std::uint64_t pitch = 0;
  unsigned components = 1;
};

/// Rows are the last axis, unless that is a third, for the components. Throws InputError.
Layout layout_of(const ArrayType& type);

/// A register's name as the ports have it: "G" is "g[]".
std::string port_name(std::string_view name);

/// `domain` is x, y, width and height, or empty for the default. There is a layout for each port. Throws
/// InputError.
Geometry geometry_of(const Translation& kernel, std::span<const std::uint64_t> domain,
                     std::span<const Layout> layouts);

void translate_plan(LaunchPlan& plan);

std::vector<Socket> sockets_of(const ProgramSource& source);

}  // namespace kernscope::core::il
