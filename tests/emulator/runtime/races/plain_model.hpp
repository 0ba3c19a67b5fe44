#pragma once

// The rules of docs/races.md, as plainly as they can be put: a vector clock for each work-item, and every
// access compared with every earlier one. Statements are carried out in source order, which is a valid
// schedule.

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace kernscope::core::test::model {

inline constexpr int kWarp = 32;
inline constexpr int kGroup = 2 * kWarp;
inline constexpr int kItems = 2 * kGroup;

enum Scope : std::uint8_t { InWarp, InGroup, InDevice };
enum Verdict : std::uint8_t {
  Warning,
  Either,  ///< Two writes, which are a warning if their values happen to agree.
  Error,
};

using Items = std::vector<int>;
/// By pair of lines.
using Races = std::map<std::pair<unsigned, unsigned>, Verdict>;

inline bool includes(Scope scope, int a, int b) {
  const int size = std::array{kWarp, kGroup, kItems}[scope];
  return a / size == b / size;
}

struct Access {
  unsigned line;
  int item, start, end;
  bool writes, is_atomic, is_volatile;
  Scope scope;
  int time = 0;
  int barriers = 0;
};

/// One address space.
class Space {
 public:
  explicit Space(bool is_local) : is_local_(is_local) {}

  void access(Access later, int barriers, Races& races) {
    Item& item = items_[later.item];
    later.time = ++item.known[later.item];
    later.barriers = barriers;
    for (const Access& earlier : accesses_) {
      if (earlier.end <= later.start || later.end <= earlier.start || (!earlier.writes && !later.writes) ||
          (is_local_ && !includes(InGroup, earlier.item, later.item)) ||
          earlier.time <= item.known[earlier.item])
        continue;
      if (!is_local_ && !earlier.writes && earlier.time <= item.reads_over[earlier.item]) continue;
      const bool is_weak = earlier.time <= item.all_seen()[earlier.item];
      if (is_weak && (earlier.is_atomic || !earlier.writes || later.is_atomic || later.is_volatile)) continue;
      if (earlier.is_atomic && later.is_atomic &&
          includes(std::min(earlier.scope, later.scope), earlier.item, later.item))
        continue;
      Verdict verdict = earlier.writes && later.writes ? Either : Error;
      if (is_weak ||
          (!earlier.writes && earlier.barriers != barriers && includes(InGroup, earlier.item, later.item)))
        verdict = Warning;
      Verdict& worst = races[{earlier.line, later.line}];
      worst = std::max(worst, verdict);
    }
    accesses_.push_back(later);
  }

  /// What those that arrive have done precedes what those that wait go on to do.
  void meet(const Items& arriving, const Items& waiting) {
    Item all;
    for (const int item : arriving) all.join(items_[item]);
    for (const int item : waiting) items_[item].join(all);
  }

  void barrier(const Items& group) {
    meet(group, group);
    for (const int index : group) {
      Item& item = items_[index];
      item.before_barrier = item.all_seen();
      join(item.before_barrier, item.known);
    }
  }

  void fence(int index, Scope scope) {
    Item& item = items_[index];
    for (int level = 0; level <= scope; ++level) join(item.known, item.seen[level]);
    for (int level = 0; level <= scope; ++level) item.fenced[level] = {item.known, item.all_seen()};
  }

  /// `scope` is the narrower of the two atomics'.
  void message(int from, bool releases, int to, bool acquires, Scope scope) {
    const Item sender = items_[from];
    for (int level = 0; level <= scope; ++level) {
      if (!includes(static_cast<Scope>(level), from, to)) continue;
      const Release sent = releases ? Release{sender.known, sender.all_seen()} : sender.fenced[level];
      join(acquires ? items_[to].known : items_[to].seen[level], sent.known);
      join(items_[to].seen[InDevice], sent.seen);
      for (const Clock& over : {sender.reads_over, sender.before_barrier, sent.known, sent.seen})
        join(items_[to].reads_over, over);
    }
  }

 private:
  using Clock = std::array<int, kItems>;

  static void join(Clock& into, const Clock& other) {
    std::ranges::transform(into, other, into.begin(), [](int a, int b) { return std::max(a, b); });
  }

  struct Release {
    Clock known{}, seen{};
  };

  struct Item {
    [[nodiscard]] Clock all_seen() const {
      Clock all{};
      for (const Clock& clock : seen) Space::join(all, clock);
      return all;
    }

    void join(const Item& other) {
      Space::join(known, other.known);
      Space::join(reads_over, other.reads_over);
      for (int level = 0; level <= InDevice; ++level) {
        Space::join(seen[level], other.seen[level]);
        Space::join(fenced[level].known, other.fenced[level].known);
        Space::join(fenced[level].seen, other.fenced[level].seen);
      }
    }

    Clock known{}, before_barrier{}, reads_over{};
    std::array<Clock, 3> seen{};  ///< Without an acquire, by scope.
    std::array<Release, 3> fenced{};
  };

  bool is_local_;
  std::vector<Item> items_ = std::vector<Item>(kItems);
  std::vector<Access> accesses_;
};

}  // namespace kernscope::core::test::model
