#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/runtime/definedness/origins.hpp"
#include "emulator/runtime/faults/memory_faults.hpp"
#include "emulator/runtime/services/print_format.hpp"
#include "emulator/runtime/state/group.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxPrintedBytes = 16 << 20;

/// A string ends at its zero, or with a finding at the end of its object.
std::string_view checked_string(Group& group, std::uint32_t item, std::uint32_t site, DeviceAddress address) {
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

/// Zero, with a finding, if it lies outside the list.
std::uint64_t checked_argument(Group& group, std::uint32_t item, std::uint32_t site, DeviceAddress address,
                               std::uint64_t size) {
  const Object& object = group.launch().find_object(address);
  const std::uint64_t offset = address - object.address;
  std::uint64_t value = 0;
  if (offset < object.readable && size <= object.readable - offset) {
    std::memcpy(&value, group.host_address(object, item) + offset, size);
    const std::byte* bits = group.defined_bits(object, item);
    if (bits != nullptr &&
        std::cmp_not_equal(std::count(bits + offset, bits + offset + size, std::byte{0xff}), size)) {
      group.origins->report(group, item, site, BadUse::Print,
                            group.origins->read(item, site, {&object, offset, size}));
    }
  } else {
    group.report(FindingKind::OutOfBounds, site, item,
                 [] { return Description{"the format asks for more arguments than printf is given"}; });
  }
  return value;
}

/// Returns whether it was all printed.
bool print_checked(Group& group, std::uint32_t item, std::uint32_t site, std::string_view format,
                   std::span<const PrintOperand> operands, const std::uint64_t* components) {
  const LaunchState& launch = group.launch();
  if (launch.printed_bytes.load(std::memory_order_relaxed) > kMaxPrintedBytes) return false;
  const auto string_at = [&](std::uint64_t word) {
    return checked_string(group, item, site, DeviceAddress{word});
  };
  std::string& text = group.output[group.index()];
  const std::size_t before = text.size();
  const bool valid = format_print(format, {operands, components, string_at}, text);
  // An empty print counts too, since it costs an entry.
  const std::uint64_t total = launch.printed_bytes += std::max<std::size_t>(text.size() - before, 1);
  if (total > kMaxPrintedBytes) {
    group.report(FindingKind::Limit, site, item, [] {
      return Description{
          fmt::format("the launch printed more than {} MiB; the rest is dropped", kMaxPrintedBytes >> 20),
          Severity::Warning};
    });
  }
  return valid;
}

}  // namespace

std::int32_t calls::print(GroupState* state, std::uint32_t item, std::uint32_t site,
                          const std::uint64_t* values) {
  Group& group = *state->group;
  const std::string_view format = checked_string(group, item, site, DeviceAddress{values[0]});
  return print_checked(group, item, site, format, group.launch().layout.sites[site].print_operands,
                       values + 1)
             ? 0
             : -1;
}

std::uint64_t calls::print_list(GroupState* state, std::uint32_t item, std::uint32_t site,
                                DeviceAddress format, DeviceAddress list) {
  if (format == kNullAddress) return UINT64_MAX;
  Group& group = *state->group;
  const std::string_view text = checked_string(group, item, site, format);
  const std::vector<PrintOperand> operands = operands_of_format(text);
  std::vector<std::uint64_t> components;
  for (const PrintOperand& operand : operands) {
    const std::uint64_t size = operand.bits / 8;
    list = DeviceAddress{round_up(word_of(list), size)};
    components.push_back(checked_argument(group, item, site, list, size));
    list = list + size;
  }
  print_checked(group, item, site, text, operands, components.data());
  return operands.size();
}

void calls::fail_assertion(GroupState* state, std::uint32_t item, std::uint32_t site, DeviceAddress text) {
  Group& group = *state->group;
  const std::string_view condition = checked_string(group, item, site, text);
  group.report(FindingKind::Trap, site, item, [&] {
    return Description{.message = fmt::format("the assertion `{}` fails; its block is abandoned", condition),
                       .sub_kind = SubKind::FailedAssertion};
  });
}

}  // namespace kernscope::core::emulator
