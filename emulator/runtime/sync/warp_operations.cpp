#include <algorithm>

#include "emulator/runtime/definedness/origins.hpp"
#include "emulator/runtime/faults/warp_faults.hpp"
#include "emulator/runtime/matrix/matrix.hpp"
#include "emulator/runtime/races/group_races.hpp"
#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/sync/warp_collectives.hpp"

namespace kernscope::core::emulator {
namespace {

void give(WarpWords::Lanes row, std::uint32_t lanes, std::uint32_t value) {
  if (lanes == kWholeWarp) {
    std::ranges::fill(row, value);
  } else {
    for_each_lane(lanes, [&](std::uint32_t lane) { row[lane] = value; });
  }
}

class Operation {
 public:
  Operation(Group& group, const Warp& warp, const Suspension& suspension, std::uint32_t lanes)
      : group_(group),
        warp_(warp),
        words_(warp.words),
        suspension_(suspension),
        collective_(std::get<at::WarpCollective>(suspension.reason)),
        lanes_(lanes) {}

  void perform() {
    if (collective_.op == WarpOp::Shuffle || collective_.op == WarpOp::Ballot)
      group_.races->exchange(warp_.first_item / kWarpSize, lanes_);
    if (collective_.op == WarpOp::Shuffle) {
      shuffle();
      return;
    }
    for (std::uint32_t word = 0; words_.tracks_definedness() && word < collective_.outputs; ++word)
      give(words_.unwritten_output(word), lanes_, 0);
    switch (collective_.op) {
      case WarpOp::Sync: synchronise(); break;
      case WarpOp::ActiveMask: give(words_.output(0), lanes_, lanes_); break;
      case WarpOp::Ballot: ballot(); break;
      case WarpOp::Match: match(); break;
      case WarpOp::Reduce: reduce(); break;
      default: multiply(); break;
    }
    if (words_.tracks_definedness() && collective_.outputs != 0) pass_on_origin();
  }

 private:
  void synchronise() {
    std::uint32_t flags = kFenceAll;
    if (suspension_.is_for_sub_group)
      for_each_lane(lanes_, [&](std::uint32_t lane) { flags &= words_.input(0)[lane]; });
    // Lanes of the mask that have exited count as arrived.
    group_.races->sync_warp(warp_.first_item / kWarpSize, words_.row(kMaskRow)[std::countr_zero(lanes_)],
                            flags);
  }

  void shuffle() {
    if (lanes_ == kWholeWarp && shuffle_full_warps(words_, 1)) return;
    const auto values = words_.input(0);
    const auto sources = words_.input(1);
    const auto results = words_.output(0);
    const bool tracks = words_.tracks_definedness();
    for_each_lane(lanes_, [&](std::uint32_t lane) {
      const std::uint32_t source = sources[lane] % kWarpSize;
      results[lane] = (lanes_ >> source & 1) != 0 ? values[source] : 0;
      if (tracks) shuffle_definedness(lane, source);
    });
  }

  void shuffle_definedness(std::uint32_t lane, std::uint32_t source) {
    std::uint32_t& bits = words_.unwritten_output(0)[lane];
    OriginHandle& origin = words_.row(kOutputOriginRow)[lane];
    bits = UINT32_MAX;
    if (words_.unwritten_input(1)[lane] != 0) {
      origin = words_.row(kInputOriginRow)[lane];
    } else if ((lanes_ >> source & 1) == 0) {
      const std::uint32_t site = group_.launch().layout.suspensions[warp_.points[lane]].site;
      origin = group_.origins->read_absent_lane(
          site, {warp_.first_item + lane, source, words_.row(kMaskRow)[lane]});
    } else {
      bits = words_.unwritten_input(0)[source];
      origin = bits != 0 ? words_.row(kInputOriginRow)[source] : 0;
    }
  }

  [[nodiscard]] std::uint32_t unwritten_lanes(std::uint32_t word) const {
    return words_.tracks_definedness() ? ~lanes_with(words_.unwritten_input(word), 0) & lanes_ : 0;
  }

  void give_unwritten(std::uint32_t bits) {
    if (bits != 0) give(words_.unwritten_output(0), lanes_, bits);
  }

  void ballot() {
    give(words_.output(0), lanes_, lanes_with(words_.input(0), 1) & lanes_);
    give(words_.output(1), lanes_, lanes_);
    give_unwritten(unwritten_lanes(0));
  }

  void match() {
    const auto low = words_.input(0);
    const auto high = words_.input(1);
    const std::uint32_t unwritten = unwritten_lanes(0) | unwritten_lanes(1);
    give(words_.output(1), lanes_, lanes_);
    give_unwritten(unwritten);
    for_each_lane(lanes_, [&](std::uint32_t lane) {
      words_.output(0)[lane] = lanes_with(low, low[lane]) & lanes_with(high, high[lane]) & lanes_;
    });
    for_each_lane(unwritten, [&](std::uint32_t lane) { words_.unwritten_output(0)[lane] = lanes_; });
  }

  void reduce() {
    const auto reduction = std::get<Reduction>(collective_.form);
    std::uint32_t total = words_.input(0)[std::countr_zero(lanes_)];
    for_each_lane(lanes_ & (lanes_ - 1),
                  [&](std::uint32_t lane) { total = combine(reduction, total, words_.input(0)[lane]); });
    give(words_.output(0), lanes_, total);
    std::uint32_t bits = 0;
    for_each_lane(unwritten_lanes(0), [&](std::uint32_t lane) { bits |= words_.unwritten_input(0)[lane]; });
    give_unwritten(bits == 0 || reduction >= Reduction::And ? bits : UINT32_MAX);
  }

  void multiply() {
    if (lanes_ == kWholeWarp) {
      perform_matrix_operation(
          static_cast<std::uint32_t>(std::get<at::WarpCollective::MatrixForm>(collective_.form)), words_);
      return;
    }
    report_partial_warp(group_, warp_, suspension_, lanes_);
    give_zeros(warp_, suspension_, lanes_);
  }

  void pass_on_origin() {
    OriginHandle earliest = 0;
    for_each_lane(lanes_, [&](std::uint32_t lane) {
      earliest = std::max(earliest, words_.row(kInputOriginRow)[lane]);
    });
    const auto origins = words_.row(kOutputOriginRow);
    give(origins, lanes_, 0);
    for (std::uint32_t word = 0; earliest != 0 && word < collective_.outputs; ++word)
      give(origins, ~lanes_with(words_.unwritten_output(word), 0) & lanes_, earliest);
  }

  Group& group_;
  const Warp& warp_;
  const WarpWords words_;
  const Suspension& suspension_;
  const at::WarpCollective& collective_;
  const std::uint32_t lanes_;
};

}  // namespace

void perform_warp_operation(Group& group, const Warp& warp, const Suspension& suspension,
                            std::uint32_t lanes) {
  Operation(group, warp, suspension, lanes).perform();
}

void give_zeros(const Warp& warp, const Suspension& suspension, std::uint32_t lanes) {
  for (std::uint32_t word = 0; word < std::get<at::WarpCollective>(suspension.reason).outputs; ++word) {
    give(warp.words.output(word), lanes, 0);
    give(warp.words.unwritten_output(word), lanes, 0);
    give(warp.words.row(kOutputOriginRow), lanes, 0);
  }
}

}  // namespace kernscope::core::emulator
