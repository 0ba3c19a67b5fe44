#include "model/backend/operation_counts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

/// The most frequent first, with those of one name added up.
std::vector<OperationCount> by_operation(const std::vector<OperationCount>& counts) {
  std::vector<OperationCount> totals;
  for (const OperationCount& count : counts)
    add_counts(totals, {{{}, count.operation, count.count, count.bytes}});
  std::ranges::sort(totals, [](const OperationCount& a, const OperationCount& b) {
    return std::tie(b.count, a.operation) < std::tie(a.count, b.operation);
  });
  return totals;
}

std::string bytes_text(const OperationCount& count) {
  return count.bytes == 0 ? "" : fmt::format(" ({})", counted(count.bytes, "byte"));
}

}  // namespace

void add_counts(std::vector<OperationCount>& totals, const std::vector<OperationCount>& more) {
  const auto key = [](const OperationCount& count) { return std::tie(count.where, count.operation); };
  for (const OperationCount& count : more) {
    const auto place = std::ranges::lower_bound(totals, key(count), {}, key);
    if (place == totals.end() || key(*place) != key(count)) {
      totals.insert(place, count);
    } else {
      place->count += count.count;
      place->bytes += count.bytes;
    }
  }
}

std::string describe_counts(const std::string& kernel, const std::vector<OperationCount>& counts) {
  std::string text = fmt::format("Instructions executed for kernel '{}':\n", printable(kernel));
  for (const OperationCount& total : by_operation(counts))
    text += fmt::format("{:16} - {}{}\n", total.count, printable(total.operation), bytes_text(total));
  std::map<SourceLocation, std::vector<OperationCount>> lines;
  for (const OperationCount& count : counts) lines[count.where].push_back(count);
  text += "By line:\n";
  for (const auto& [where, here] : lines) {
    std::vector<std::string> parts;
    for (const OperationCount& count : by_operation(here))
      parts.push_back(fmt::format("{} {}{}", count.count, count.operation, bytes_text(count)));
    text += printable(fmt::format("  {}:{}: {}", where.file, where.line, fmt::join(parts, ", "))) + '\n';
  }
  return text;
}

}  // namespace kernscope::core
