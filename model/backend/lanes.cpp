#include "model/backend/lanes.hpp"

#include <fmt/format.h>

#include "model/support/text.hpp"

namespace kernscope::core {

unsigned parse_lanes(std::string_view text, std::string_view source) {
  if (text == "auto") return 0;
  for (const unsigned lanes : {1, 4, 8, 16, 32}) {
    if (text == std::to_string(lanes)) return lanes;
  }
  throw InputError(fmt::format("{} is '{}', but must be auto, 1, 4, 8, 16 or 32", source, text));
}

std::string describe_lanes(const std::vector<RegionLanes>& regions) {
  std::string text;
  for (const RegionLanes& region : regions) {
    const std::string how =
        region.lanes > 1 ? fmt::format("{} lanes", region.lanes) : "scalar, because " + region.reason;
    text += printable(
        fmt::format("  {}:{}: from the {}: {}\n", region.where.file, region.where.line, region.start, how));
  }
  return text;
}

}  // namespace kernscope::core
