#include <fmt/format.h>

#include <cmath>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

void calls::non_finite(GroupState* state, std::uint32_t item, std::uint32_t site, double result, double first,
                       double second) {
  Group& group = *state->group;
  group.report(FindingKind::NonFinite, site, item, [&] {
    // NaN stands for an input that there is not, or that cannot be shown.
    std::string inputs = "finite values";
    if (!std::isnan(first))
      inputs = std::isnan(second) ? fmt::format("{:g}", first) : fmt::format("{:g} and {:g}", first, second);
    return Description{fmt::format("this {} makes {} from {}", group.launch().layout.sites[site].operation,
                                   std::isnan(result) ? "a NaN" : "an infinity", inputs),
                       Severity::Warning};
  });
}

}  // namespace kernscope::core::emulator
