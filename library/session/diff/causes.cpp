#include "library/session/diff/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kernscope::core {
namespace {

using emulator::Flushing;
using emulator::Fusion;
using emulator::Spoiling;
using emulator::UnspecifiedOp;
using emulator::Variation;

// The share of the differing values that a cause must account for: to end the search, and to be named at all.
constexpr double kConclusive = 0.9;
constexpr double kPlausible = 0.5;

/// How much further than any re-run moved it a value may be off: a few re-runs do not find the extremes.
constexpr double kMargin = 4;
constexpr std::uint64_t kOrdersTried = 6;
constexpr std::size_t kMostFindingsTried = 8;
constexpr std::size_t kMostBuiltinsTried = 8;
/// As floats about 1e7 and -1e7, so that one of them wins any comparison.
constexpr std::array<std::uint8_t, 2> kJunk{0x4b, 0xcb};

struct Evidence {
  double share = 0;
  Cause cause = Cause::Unknown;
  std::string message;
  SourceLocation where;
  std::optional<FindingKind> finding;
};

/// Infinite if only one is a number, and as small as can be between the two zeros.
double distance(double a, double b) {
  if (std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) || (std::isnan(a) && std::isnan(b)))
    return 0;
  if (std::isnan(a) || std::isnan(b)) return HUGE_VAL;
  return std::max(std::fabs(a - b), std::numeric_limits<double>::denorm_min());
}

/// The place of operations that all stand on one line.
SourceLocation common_line(const std::vector<UnspecifiedOp>& unspecified_ops) {
  const SourceLocation& first = unspecified_ops.front().where;
  const auto is_there = [&](const UnspecifiedOp& unspecified) {
    return unspecified.where.line == first.line && unspecified.where.file == first.file;
  };
  return std::ranges::all_of(unspecified_ops, is_there) ? first : SourceLocation{};
}

bool is_bad_read(const Finding& finding) {
  const bool is_refused = finding.kind == FindingKind::OutOfBounds ||
                          finding.kind == FindingKind::InvalidPointer ||
                          finding.kind == FindingKind::AccessViolation;
  return is_refused && finding.access && !writes(finding.access->kind);
}

/// The ways to change what a fault gives; none if the emulator cannot imitate what a device makes of it.
std::vector<Variation> variations_for(const Finding& finding) {
  if (finding.kind == FindingKind::DataRace || finding.kind == FindingKind::DivisionByZero)
    return {{.spoiling = Spoiling::Values, .spoiled = {finding.where, finding.partner}}};
  std::vector<Variation> variations;
  for (const std::uint8_t junk : kJunk) {
    if (finding.kind == FindingKind::Uninitialized)
      variations.push_back({.spoiling = Spoiling::NeverWritten, .junk = junk});
    if (is_bad_read(finding))
      variations.push_back({.spoiling = Spoiling::BadReads, .spoiled = {finding.where}, .junk = junk});
  }
  return variations;
}

class Search {
 public:
  Search(Trials& trials, std::size_t index, const std::vector<Finding>& findings)
      : trials_(trials),
        index_(index),
        difference_(trials.differences()[index]),
        plain_(trials.run(index).values),
        errors_(trials.wanted(index)) {
    std::ranges::transform(errors_, plain_, errors_.begin(), distance);
    std::ranges::copy_if(findings, std::back_inserter(findings_), [](const Finding& finding) {
      return finding.severity == Severity::Error || finding.kind == FindingKind::DivisionByZero;
    });
  }

  /// Atomics come first, since where their order moves a value, any variation may match it by chance.
  Evidence run() {
    for (const auto test :
         {&Search::test_atomics, &Search::test_arithmetic, &Search::test_findings, &Search::test_builtins}) {
      (this->*test)();
      if (best_.share >= kConclusive) return best_;
    }
    if (best_.share >= kPlausible) return best_;
    for (const Finding& finding : findings_) {
      if (!variations_for(finding).empty()) continue;
      return {0, Cause::Finding,
              fmt::format("probably this {} finding: what a device does there cannot be imitated, and no "
                          "other cause fits",
                          name_of(finding.kind)),
              finding.where, finding.kind};
    }
    return {.message =
                "unknown; re-runs support none of: a finding, FMA contraction, flushed subnormals, the order "
                "of atomics, an approximate builtin"};
  }

 private:
  using Movement = std::vector<double>;  ///< How far some re-runs moved each value of the sample.

  void offer(Evidence evidence) {
    if (evidence.share > best_.share) best_ = std::move(evidence);
  }

  void widen(Movement& movement, const Trial& trial) const {
    movement.resize(plain_.size());
    for (std::size_t i = 0; i < plain_.size(); ++i)
      movement[i] = std::max(movement[i], distance(trial.values[i], plain_[i]));
  }

  template <class Test>
  [[nodiscard]] double share_where(const Test& holds) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < plain_.size(); ++i) count += holds(i) ? 1 : 0;
    return static_cast<double>(count) / static_cast<double>(plain_.size());
  }

  [[nodiscard]] double share_moved(const Movement& movement) const {
    return share_where([&](std::size_t i) { return movement[i] > 0; });
  }

  [[nodiscard]] std::string portion(double share) const {
    if (share < 1)
      return fmt::format("{:.0f}% of the {} differing values", std::floor(100 * share), difference_.count);
    if (difference_.count == 2) return "both differing values";
    return difference_.count == 1 ? "the differing value"
                                  : fmt::format("all {} differing values", difference_.count);
  }

  Movement movement_by_order() {
    Movement movement;
    for (std::uint64_t seed = 1; seed <= kOrdersTried; ++seed) widen(movement, trials_.run(index_, {}, seed));
    return movement;
  }

  void test_atomics() {
    const std::vector<UnspecifiedOp> atomics = trials_.unspecified_ops(UnspecifiedOp::Kind::Atomic);
    if (atomics.empty()) return;
    const Movement movement = movement_by_order();
    const double spread = std::ranges::max(movement);
    const double scale =
        std::fabs(std::ranges::max(plain_, {}, [](double value) { return std::fabs(value); }));
    const bool is_real = is_float(difference_.buffer->type.element.scalar);
    // A race also makes order matter, but not by a few roundings.
    const bool has_race = std::ranges::count(findings_, FindingKind::DataRace, &Finding::kind) != 0;
    if (has_race && (!is_real || spread > 1e-3 * scale)) return;
    const double share =
        share_where([&](std::size_t i) { return movement[i] > 0 && errors_[i] <= kMargin * spread; });
    offer({share, Cause::AtomicOrder,
           fmt::format("the order of {}atomics; running the work-items in other orders moves {} about as far",
                       is_real ? "float " : "", portion(share)),
           common_line(atomics)});
  }

  /// The share of the differences that the variation does away with, less those that it adds.
  double share_mended(const Variation& variation) {
    const Trial& trial = trials_.run(index_, variation);
    Movement movement;
    widen(movement, trial);
    return std::min(share_moved(movement),
                    1 - static_cast<double>(trial.remaining) / static_cast<double>(difference_.count));
  }

  void test_reproduction(const Variation& variation, Cause cause, std::string_view claim,
                         const SourceLocation& where) {
    if (best_.share >= 1) return;
    const double share = share_mended(variation);
    offer({share, cause,
           fmt::format("{}, the emulator agrees with {} on {}", claim, difference_.target().name,
                       portion(share)),
           where});
  }

  void test_arithmetic() {
    const std::vector<UnspecifiedOp> fusible = trials_.unspecified_ops(UnspecifiedOp::Kind::Fusion);
    const std::vector<UnspecifiedOp> flushable = trials_.unspecified_ops(UnspecifiedOp::Kind::Flushing);
    if (flushable.empty()) return;
    for (const Flushing flushing : {Flushing::Singles, Flushing::SinglesAndDoubles}) {
      test_reproduction({.flushing = flushing}, Cause::Subnormals,
                        "flushed subnormals; when it flushes them to zero too", common_line(flushable));
    }
    if (fusible.empty()) return;
    const bool flushing_matters =
        trials_.run(index_, {.flushing = Flushing::SinglesAndDoubles}).values != plain_;
    for (const Fusion fusion : {Fusion::Never, Fusion::First, Fusion::Second, Fusion::FirstIfUsedOnce}) {
      const std::string how = fusion == Fusion::Never ? "when it fuses no multiply-add"
                                                      : "when it fuses products into their sums";
      test_reproduction({.fusion = fusion}, Cause::Contraction, "FMA contraction; " + how,
                        common_line(fusible));
      if (!flushing_matters || best_.share >= 1) continue;
      // Both are named only if together they do better than either.
      test_reproduction({.fusion = fusion, .flushing = Flushing::SinglesAndDoubles}, Cause::Contraction,
                        fmt::format("FMA contraction and flushed subnormals; {} and flushes to zero", how),
                        {});
    }
  }

  void test_findings() {
    for (const Finding& finding :
         std::span(findings_).first(std::min(findings_.size(), kMostFindingsTried))) {
      Movement movement(plain_.size());
      for (const Variation& variation : variations_for(finding))
        widen(movement, trials_.run(index_, variation));
      const double share = share_moved(movement);
      offer({share, Cause::Finding,
             fmt::format("this {} finding; giving it other values changes {}", name_of(finding.kind),
                         portion(share)),
             finding.where, finding.kind});
      if (best_.share >= 1) return;
    }
    // Spoiling cannot reach a race between copies.
    const auto race = std::ranges::find(findings_, FindingKind::DataRace, &Finding::kind);
    if (race == findings_.end()) return;
    const double share = share_moved(movement_by_order());
    offer({share, Cause::Finding,
           fmt::format("this data-race finding; running the work-items in other orders changes {}",
                       portion(share)),
           race->where, race->kind});
  }

  struct Reach {
    double share = 0;  ///< Of the differences that are no larger than the allowed error makes them.
    double typical_movement = 0;

    auto operator<=>(const Reach&) const = default;
  };

  /// Of one builtin's error, or with no name, of them all.
  Reach reach_of(const std::string& builtin) {
    const std::string& options = trials_.plan().source.options;
    const bool is_relaxed = options.find("-cl-fast-relaxed-math") != std::string::npos ||
                            options.find("-cl-unsafe-math-optimizations") != std::string::npos;
    Movement movement;
    for (const int nudge : {1, -1})
      widen(movement, trials_.run(index_, {.nudge = nudge, .nudged = builtin, .relaxed_maths = is_relaxed}));
    const double share =
        share_where([&](std::size_t i) { return movement[i] > 0 && errors_[i] <= kMargin * movement[i]; });
    std::ranges::sort(movement);
    return {share, movement[movement.size() / 2]};
  }

  void test_builtins() {
    std::vector<UnspecifiedOp> builtins;
    for (const UnspecifiedOp& unspecified : trials_.unspecified_ops(UnspecifiedOp::Kind::Approximation)) {
      if (find_named(builtins, unspecified.name) == nullptr) builtins.push_back(unspecified);
    }
    const Reach all = builtins.empty() ? Reach{} : reach_of("");
    if (all.share < kPlausible || all.share <= best_.share) return;
    // Of several that would each be enough, the roughest is the likeliest.
    std::multimap<Reach, const UnspecifiedOp*, std::greater<>> ranked;
    for (const UnspecifiedOp& builtin :
         std::span(builtins).first(std::min(builtins.size(), kMostBuiltinsTried)))
      ranked.emplace(builtins.size() == 1 ? all : reach_of(builtin.name), &builtin);
    const auto& [top, likeliest] = *ranked.begin();
    std::vector<std::string> names;
    for (const auto& [reach, builtin] : ranked) {
      if (reach.share >= top.share / 2 && kMargin * reach.typical_movement >= top.typical_movement)
        names.push_back(builtin->name);
    }
    offer({all.share, Cause::Approximation,
           fmt::format("an approximate builtin, {}; the error that it may have is enough for {}",
                       fmt::join(names, " or "), portion(all.share)),
           likeliest->where});
  }

  Trials& trials_;
  std::size_t index_;
  const Difference& difference_;
  std::vector<double> plain_;   ///< The sample, as the emulator gives it.
  std::vector<double> errors_;  ///< How far the target is from that.
  std::vector<Finding> findings_;
  Evidence best_;
};

}  // namespace

Explanation find_cause(Trials& trials, std::size_t difference, const std::vector<Finding>& findings) {
  const Evidence evidence = Search(trials, difference, findings).run();
  return {trials.launch(), trials.differences()[difference].buffer->name,
          evidence.cause,  evidence.message,
          evidence.where,  evidence.finding};
}

}  // namespace kernscope::core
