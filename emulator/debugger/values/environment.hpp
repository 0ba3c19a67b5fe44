#pragma once

#include "emulator/debugger/expression/parser.hpp"
#include "emulator/debugger/replay/timeline.hpp"

namespace kernscope::core::emulator::debug {

/// The names and the memory that an expression sees.
struct Environment {
  Names names;
  Viewpoint view;

  [[nodiscard]] Expression parse(std::string_view text) const { return parse_expression(text, names); }
};

/// Makes environments at the timeline's present moment.
struct Environments {
  Timeline& timeline;
  const std::vector<NamedBuffer>& buffers;

  /// Outside any function.
  [[nodiscard]] Environment outside() const { return {{timeline.engine(), buffers}, {timeline.engine()}}; }
  // These throw InputError if the work-item is not under way, or has no such frame.
  [[nodiscard]] SteppedGroup& group_of(std::optional<WorkItem> who) const;
  [[nodiscard]] Environment at(const Context& context) const;
};

}  // namespace kernscope::core::emulator::debug
