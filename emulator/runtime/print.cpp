#include <fmt/format.h>

#include "emulator/checks/memory_faults.hpp"
#include "emulator/runtime/group.hpp"
#include "emulator/runtime/print_format.hpp"

namespace kernscope::emulator {
namespace {

constexpr std::uint64_t kMaxPrintedBytes = 16 << 20;

/// A string ends at its zero, or with a finding at the end of its object.
std::string_view checked_string(Group& group, std::uint32_t item, std::uint32_t site, std::uint64_t address) {
  const Object& object = group.launch().find_object(address);
  const std::uint64_t offset = address - object.address;
  std::string_view text;
  if (offset < object.readable) {
    text = {reinterpret_cast<const char*>(group.host_address(object, item)) + offset,
            object.readable - offset};
    if (const std::size_t end = text.find('\0'); end != std::string_view::npos) return text.substr(0, end);
  }
  report_bad_access(
      group, {site, item, AccessKind::Read, object, static_cast<std::int64_t>(offset + text.size()), 1});
  return text;
}

}  // namespace

std::int32_t calls::print(GroupState* state, std::uint32_t item, std::uint32_t site,
                          const std::uint64_t* values) noexcept {
  Group& group = *state->group;
  const LaunchState& launch = group.launch();
  if (launch.printed_bytes.load(std::memory_order_relaxed) > kMaxPrintedBytes) return -1;
  const auto string_at = [&](std::uint64_t address) { return checked_string(group, item, site, address); };
  std::string& text = group.output[group.index()];
  const std::size_t before = text.size();
  const bool valid = format_print(string_at(values[0]),
                                  {launch.layout.sites[site].print_operands, values + 1, string_at}, text);
  // An empty print counts too, since it costs an entry.
  const std::uint64_t total = launch.printed_bytes += std::max<std::size_t>(text.size() - before, 1);
  if (total > kMaxPrintedBytes) {
    group.report(FindingKind::Limit, site, item, [] {
      return Description{
          fmt::format("the launch printed more than {} MiB; the rest is dropped", kMaxPrintedBytes >> 20),
          Severity::Warning};
    });
  }
  return valid ? 0 : -1;
}

}  // namespace kernscope::emulator
