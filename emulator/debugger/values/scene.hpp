#pragma once

#include "emulator/debugger/expression/parser.hpp"
#include "emulator/debugger/replay/timeline.hpp"

namespace kernscope::core::emulator::debug {

/// The names and the memory that an expression sees.
struct Scene {
  Names names;
  Viewpoint view;

  [[nodiscard]] Expression parse(std::string_view text) const { return parse_expression(text, names); }
};

/// Makes scenes at the timeline's present moment.
struct Stage {
  Timeline& timeline;
  const std::vector<NamedBuffer>& buffers;

  /// Outside any function.
  [[nodiscard]] Scene outside() const { return {{timeline.engine(), buffers}, {timeline.engine()}}; }
  // These throw InputError if the work-item is not under way, or has no such frame.
  [[nodiscard]] SteppedGroup& group_of(std::optional<WorkItem> who) const;
  [[nodiscard]] Scene at(const Context& context) const;
};

}  // namespace kernscope::core::emulator::debug
