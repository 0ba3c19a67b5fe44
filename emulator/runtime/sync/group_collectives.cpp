#include "emulator/runtime/sync/group_collectives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "model/types/number.hpp"

namespace kernscope::core::emulator {
namespace {

/// The work-items that make a call together.
struct Team {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  std::string_view name = "group";
};

GroupOp op_of(const Suspension& suspension) { return std::get<at::GroupCollective>(suspension.reason).op; }

Team all_of(const Group& group) { return {0, group.launch().group_size}; }

void report_misuse(Group& group, std::uint32_t site, std::uint32_t item, const std::string& message) {
  group.report(FindingKind::CollectiveMisuse, site, item, [&] { return Description{message}; });
}

/// Reports each work-item whose operands, from `first` on, differ from those of the team's first.
void check_uniform(Group& group, const Team& team, std::uint32_t site, std::size_t first,
                   std::initializer_list<std::string_view> names) {
  const auto expected = group.operands(team.first).subspan(first, names.size());
  for (std::uint32_t item = team.first + 1; item < team.end; ++item) {
    const auto actual = group.operands(item).subspan(first, names.size());
    if (std::memcmp(expected.data(), actual.data(), expected.size_bytes()) == 0) continue;
    group.report(FindingKind::CollectiveMisuse, site, item, [&] {
      const auto differing = std::ranges::mismatch(expected, actual).in1;
      return Description{
          fmt::format("all work-items of a {0} must give this call the same arguments, but the {1} "
                      "differs from that of the {0}'s first",
                      team.name, std::data(names)[differing - expected.begin()])};
    });
  }
}

void give_all(const Group& group, const Team& team, std::uint64_t result, std::uint64_t origin = 0) {
  for (std::uint32_t item = team.first; item < team.end; ++item) {
    group.operands(item)[0] = result;
    group.operands(item)[kOriginOperand] = origin;
  }
}

/// Combines values that are held in the low bits of an operand.
class Arithmetic {
 public:
  Arithmetic(Scalar scalar, Combiner combiner) : scalar_(scalar), combiner_(combiner) {}

  [[nodiscard]] std::uint64_t identity() const {
    if (combiner_ == Combiner::Add) return 0;
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (is_float(scalar_)) return encode(combiner_ == Combiner::Min ? kInfinity : -kInfinity);
    const Integer lowest = is_signed_integer(scalar_) ? Integer{1} << (8 * size_of(scalar_) - 1) : 0;
    return encode(combiner_ == Combiner::Min ? lowest - 1 : lowest);
  }

  [[nodiscard]] std::uint64_t combine(std::uint64_t left, std::uint64_t right) const {
    const Number a = decode(left);
    const Number b = decode(right);
    if (combiner_ == Combiner::Add)
      return is_float(scalar_) ? encode(to_double(a) + to_double(b)) : left + right;
    return std::isnan(to_double(a)) || (combiner_ == Combiner::Min ? b < a : b > a) ? right : left;
  }

 private:
  [[nodiscard]] Number decode(std::uint64_t bits) const {
    return load_number(scalar_, reinterpret_cast<const std::byte*>(&bits));
  }

  [[nodiscard]] std::uint64_t encode(const Number& number) const {
    if (const auto* whole = std::get_if<Integer>(&number)) return static_cast<std::uint64_t>(*whole);
    std::uint64_t bits = 0;
    store_float(scalar_, to_double(number), reinterpret_cast<std::byte*>(&bits));
    return bits;
  }

  Scalar scalar_;
  Combiner combiner_;
};

void scan(const Group& group, const Team& team, GroupOp op) {
  const Arithmetic arithmetic(static_cast<Scalar>(group.operands(team.first)[1]),
                              static_cast<Combiner>(group.operands(team.first)[2]));
  std::uint64_t total = arithmetic.identity();
  std::uint64_t total_origin = 0;
  for (std::uint32_t item = team.first; item < team.end; ++item) {
    std::uint64_t& value = group.operands(item)[0];
    const std::uint64_t before =
        std::exchange(total, item == team.first ? value : arithmetic.combine(total, value));
    value = op == GroupOp::ExclusiveScan ? before : total;
    std::uint64_t& origin = group.operands(item)[kOriginOperand];
    const std::uint64_t origin_before = std::exchange(total_origin, std::max(total_origin, origin));
    origin = op == GroupOp::ExclusiveScan ? origin_before : total_origin;
  }
  if (op == GroupOp::Reduce) give_all(group, team, total, total_origin);
}

void broadcast(Group& group, const Team& team, const Suspension& suspension) {
  check_uniform(group, team, suspension.site, 1, {"local id", "local id", "local id"});
  const Size3 size =
      suspension.is_for_sub_group ? Size3{team.end - team.first, 1, 1} : group.launch().local_size;
  const auto id = group.operands(team.first).subspan<1, 3>();
  if (std::ranges::equal(id, size, std::less())) {
    const auto source =
        group.operands(team.first + static_cast<std::uint32_t>((id[2] * size[1] + id[1]) * size[0] + id[0]));
    give_all(group, team, source[0], source[kOriginOperand]);
    return;
  }
  const unsigned axes = suspension.is_for_sub_group ? 1 : 3;
  report_misuse(group, suspension.site, team.first,
                fmt::format("broadcasts from local id ({}), which is outside a {} of {}",
                            fmt::join(id.first(axes), ", "), team.name, format_size(size, axes)));
  give_all(group, team, 0);
}

}  // namespace

void exchange_values(Group& group, const Suspension& suspension, std::uint32_t first_item,
                     std::uint32_t end_item) {
  const Team team{first_item, end_item, suspension.is_for_sub_group ? "sub-group" : "group"};
  if (op_of(suspension) == GroupOp::Broadcast) {
    broadcast(group, team, suspension);
  } else {
    scan(group, team, op_of(suspension));
  }
}

void GroupCollectives::check_event(Group& group, std::uint32_t site, std::uint64_t event) const {
  if (event > last_event_) report_misuse(group, site, 0, "this event did not come from an asynchronous copy");
}

void GroupCollectives::copy(Group& group, std::uint32_t site) {
  check_uniform(group, all_of(group), site, 0,
                {"destination", "source", "number of elements", "stride", "stride", "type", "event"});
  const auto operands = group.operands(0);
  check_event(group, site, operands[6]);
  const std::uint64_t event = operands[6] != 0 && operands[6] <= last_event_ ? operands[6] : ++last_event_;
  // Slots grow along the list, so the last is the highest in use.
  const std::uint32_t slot = pending_.empty() ? 0 : pending_.back().copy.slot() + 1;
  const CopyRequest request{.site = site,
                            .destination = {DeviceAddress{operands[0]}, operands[3]},
                            .source = {DeviceAddress{operands[1]}, operands[4]},
                            .elements = operands[2],
                            .element_size = operands[5],
                            .unpadded_size = operands[7]};
  pending_.push_back({event, GroupCopy(group, request, slot)});
  give_all(group, all_of(group), event);
}

void GroupCollectives::wait(Group& group, std::uint32_t site) {
  check_uniform(group, all_of(group), site, 0, {"event"});
  const std::uint64_t event = group.operands(0)[0];
  check_event(group, site, event);
  for (const PendingCopy& pending : pending_) {
    if (pending.event == event) pending.copy.complete(group);
  }
  std::erase_if(pending_, [&](const PendingCopy& pending) { return pending.event == event; });
}

void GroupCollectives::perform(Group& group, const Suspension& suspension) {
  switch (op_of(suspension)) {
    case GroupOp::Copy: copy(group, suspension.site); break;
    case GroupOp::Wait: wait(group, suspension.site); break;
    default: exchange_values(group, suspension, 0, group.launch().group_size); break;
  }
}

void GroupCollectives::check_all_awaited(Group& group) const {
  for (const PendingCopy& pending : pending_) {
    report_misuse(group, pending.copy.site(), 0,
                  "the kernel ends without waiting for this copy; call wait_group_events on its event");
  }
}

}  // namespace kernscope::core::emulator
