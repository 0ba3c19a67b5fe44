#include "model/limits/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/limits/local_size.hpp"

namespace kernscope::core {
namespace {

constexpr std::uint64_t kMaxWorkItems = std::uint64_t{1} << 48;

/// The words of an API.
struct Terms {
  std::string_view item;
  std::string_view group;
  std::string_view local_size;
  std::string_view required_size;
  std::string_view local_memory;
};

constexpr Terms kOpenclTerms{"work-items", "group", "local size", "reqd_work_group_size", "local memory"};
constexpr Terms kCudaTerms{"threads", "block", "block size", ".reqntid", "shared memory"};

std::string limit_text(std::uint64_t limit) { return limit == kNoLimit ? "none" : std::to_string(limit); }

/// `what` completes "..., but the limit is N".
LimitCheck at_most(std::string subject, std::uint64_t need, std::uint64_t limit, const std::string& what) {
  return {std::move(subject), std::to_string(need), limit_text(limit),
          need <= limit ? "" : fmt::format("{}, but the limit is {}", what, limit)};
}

/// Every launch is checked, so words are made only for the checks that are wanted.
class Checker {
 public:
  enum class Wanted : bool { Broken, All };

  Checker(const LaunchNeeds& needs, const KernelSignature& kernel, const DeviceLimits& limits, Wanted wanted)
      : needs_(needs),
        geometry_(needs.geometry),
        kernel_(kernel),
        limits_(limits),
        terms_(kernel.api == Api::Cuda ? kCudaTerms : kOpenclTerms),
        local_(choose_local_size(geometry_, kernel, limits)),
        wanted_(wanted) {}

  std::vector<LimitCheck> run() && {
    check_count("axes", geometry_.rank, limits_.max_rank, "the range has {} axes");
    const bool has_items = check_range();
    if (has_items && check_group()) check_axes();
    check_local_memory();
    check_constant_memory();
    check_count("parameter bytes", std::max(needs_.parameter_bytes, kernel_.parameter_bytes),
                limits_.parameter_bytes, "the kernel's parameters take {} bytes");
    if (is_wanted(needs_.largest_buffer <= limits_.buffer_bytes))
      checks_.push_back(check_buffer_size(needs_.largest_buffer, limits_));
    return std::move(checks_);
  }

 private:
  [[nodiscard]] bool is_wanted(bool holds) const { return !holds || wanted_ == Wanted::All; }

  void check_count(std::string_view subject, std::uint64_t need, std::uint64_t limit,
                   fmt::format_string<std::uint64_t&> what) {
    if (is_wanted(need <= limit))
      checks_.push_back(at_most(std::string(subject), need, limit, fmt::format(what, need)));
  }

  /// A size that the kernel demands may have more axes than the range.
  [[nodiscard]] std::string text(const Size3& size) const {
    unsigned rank = 3;
    while (rank > geometry_.rank && size[rank - 1] == 1) --rank;
    return format_size(size, rank);
  }

  [[nodiscard]] std::string limits_text(const Size3& limits) const {
    std::string joined = limit_text(limits[0]);
    for (unsigned axis = 1; axis < geometry_.rank; ++axis) joined += "x" + limit_text(limits[axis]);
    return limits == Size3{kNoLimit, kNoLimit, kNoLimit} ? "none" : joined;
  }

  /// Adds a check whose fault, if it has one, another local size may mend.
  void add_for_size(LimitCheck check) {
    if (!check.fault.empty()) {
      Geometry free = geometry_;
      free.local.reset();
      const Size3 wish = volume(local_) == 0 ? choose_local_size(free, kernel_, limits_) : local_;
      check.fitting = nearest_local_size(geometry_, wish, kernel_, limits_);
      check.fault += check.fitting ? fmt::format("; {} would fit", text(*check.fitting))
                                   : fmt::format("; no {} fits", terms_.local_size);
    }
    checks_.push_back(std::move(check));
  }

  /// `fault` completes "local size 64x4 ...".
  void judge_size(std::string subject, std::string need, std::string limit, bool holds,
                  const std::string& fault) {
    add_for_size({std::move(subject), std::move(need), std::move(limit),
                  holds ? "" : fmt::format("{} {} {}", terms_.local_size, text(local_), fault)});
  }

  bool check_range() {
    const std::uint64_t items = volume(geometry_.global);
    const bool holds = items > 0 && items <= kMaxWorkItems;
    if (!is_wanted(holds)) return true;
    checks_.push_back({fmt::format("{} in all", terms_.item), text(geometry_.global), "1 to 2^48",
                       holds ? ""
                             : fmt::format("global size {} must have from 1 to 2^48 {}",
                                           text(geometry_.global), terms_.item)});
    return holds;
  }

  /// Returns whether the group has work-items.
  bool check_group() {
    const std::uint64_t items = volume(local_);
    const auto bound = [&](const std::string& subject, std::uint64_t limit, const std::string& who) {
      judge_size(subject, std::to_string(items), limit_text(limit), items <= limit,
                 fmt::format("is {} {}, but {}", items, terms_.item, who));
    };
    const auto subject = [&] { return fmt::format("{} in a {}", terms_.item, terms_.group); };
    if (items == 0) {
      judge_size(subject(), "0", "at least 1", false, fmt::format("has no {}", terms_.item));
      return false;
    }
    if (const std::uint64_t most = limits_.max_group_size; is_wanted(items <= most))
      bound(subject(), most, fmt::format("a {} may have {}", terms_.group, most));
    if (const auto most = kernel_.max_group_size; most && is_wanted(items <= *most))
      bound(".maxntid", *most, fmt::format("the kernel's launch bounds allow {}", *most));
    if (const auto most = kernel_.device_group_size;
        most && *most < std::min(limits_.max_group_size, kernel_.max_group_size.value_or(kNoLimit)) &&
        is_wanted(items <= *most)) {
      bound("this kernel's maximum", *most,
            kernel_.registers == 0
                ? fmt::format("the driver allows this kernel {}", *most)
                : fmt::format("at {} registers each only {} fit", kernel_.registers, *most));
    }
    if (const auto required = kernel_.required_local_size; required && is_wanted(local_ == *required)) {
      judge_size(
          std::string(terms_.required_size), text(local_), text(*required), local_ == *required,
          fmt::format("is not the kernel's {} of {}", terms_.required_size, format_size(*required, 3)));
    }
    return true;
  }

  void check_axes() {
    std::string too_long;
    std::string too_many;
    bool divides = true;
    Size3 groups{};
    for (std::size_t axis = 3; axis-- > 0;) {
      groups[axis] = (geometry_.global[axis] - 1) / local_[axis] + 1;
      divides &= geometry_.global[axis] % local_[axis] == 0;
      if (local_[axis] > limits_.max_local_size[axis])
        too_long = fmt::format("exceeds the limit of {} on axis {}", limits_.max_local_size[axis], axis);
      if (groups[axis] > limits_.max_groups[axis]) {
        too_many = fmt::format("the grid has {} {}s on axis {}, but the limit is {}", groups[axis],
                               terms_.group, axis, limits_.max_groups[axis]);
      }
    }
    if (!is_wanted(too_long.empty() && divides && too_many.empty())) return;
    judge_size(fmt::format("{} by axis", terms_.local_size), text(local_),
               limits_text(limits_.max_local_size), too_long.empty(), too_long);
    judge_size("divisibility", text(local_), "divides " + text(geometry_.global), divides,
               "does not divide global size " + text(geometry_.global));
    add_for_size(
        {fmt::format("{}s by axis", terms_.group), text(groups), limits_text(limits_.max_groups), too_many});
  }

  /// Dynamic memory usually grows with the group, and then a smaller group is the cure.
  void suggest_smaller_group(LimitCheck& check) const {
    const std::uint64_t items = volume(local_);
    const std::uint64_t dynamic = needs_.dynamic_local_bytes;
    if (items == 0 || dynamic == 0 || dynamic % items != 0 || kernel_.local_bytes >= limits_.local_bytes)
      return;
    DeviceLimits smaller = limits_;
    smaller.max_group_size =
        std::min(limits_.max_group_size, (limits_.local_bytes - kernel_.local_bytes) / (dynamic / items));
    check.fitting = nearest_local_size(geometry_, local_, kernel_, smaller);
    if (!check.fitting) return;
    check.fault += fmt::format("; {} would fit, at {} bytes for each of its {}", text(*check.fitting),
                               dynamic / items, terms_.item);
  }

  void check_local_memory() {
    const std::uint64_t own = kernel_.local_bytes;
    const std::uint64_t dynamic = needs_.dynamic_local_bytes;
    if (limits_.variable_local_bytes < limits_.local_bytes &&
        is_wanted(own <= limits_.variable_local_bytes)) {
      checks_.push_back(
          at_most(fmt::format("static {}", terms_.local_memory), own, limits_.variable_local_bytes,
                  fmt::format("the kernel has {} bytes of static {}", own, terms_.local_memory)));
    }
    const std::uint64_t total = dynamic > kNoLimit - own ? kNoLimit : own + dynamic;
    if (!is_wanted(total <= limits_.local_bytes)) return;
    const std::string parts = kernel_.api == Api::Cuda
                                  ? fmt::format("{} static, {} dynamic", own, dynamic)
                                  : fmt::format("{} in variables, {} in arguments", own, dynamic);
    LimitCheck check =
        at_most(std::string(terms_.local_memory), total, limits_.local_bytes,
                fmt::format("the launch needs {} bytes of {} ({})", total, terms_.local_memory, parts));
    if (!check.fault.empty()) suggest_smaller_group(check);
    checks_.push_back(std::move(check));
  }

  void check_constant_memory() {
    const bool is_argument = needs_.largest_constant_argument > kernel_.constant_bytes;
    const std::uint64_t bytes = std::max(needs_.largest_constant_argument, kernel_.constant_bytes);
    if (is_argument) {
      check_count("constant memory", bytes, limits_.constant_bytes, "a constant argument has {} bytes");
    } else {
      check_count("constant memory", bytes, limits_.constant_bytes, "the constant variables take {} bytes");
    }
    if (kernel_.api == Api::Cuda) return;
    check_count("constant arguments", needs_.constant_arguments, limits_.constant_arguments,
                "the kernel has {} constant arguments");
  }

  const LaunchNeeds& needs_;
  const Geometry& geometry_;
  const KernelSignature& kernel_;
  const DeviceLimits& limits_;
  const Terms& terms_;
  Size3 local_;
  Wanted wanted_;
  std::vector<LimitCheck> checks_;
};

}  // namespace

std::vector<LimitCheck> check_limits(const LaunchNeeds& needs, const KernelSignature& kernel,
                                     const DeviceLimits& limits) {
  return Checker(needs, kernel, limits, Checker::Wanted::All).run();
}

std::vector<std::string> faults_in(const std::vector<LimitCheck>& checks) {
  std::vector<std::string> faults;
  for (const LimitCheck& check : checks) {
    if (!check.fault.empty()) faults.push_back(check.fault);
  }
  return faults;
}

std::vector<std::string> broken_limits(const LaunchNeeds& needs, const KernelSignature& kernel,
                                       const DeviceLimits& limits) {
  return faults_in(Checker(needs, kernel, limits, Checker::Wanted::Broken).run());
}

LimitCheck check_buffer_size(std::uint64_t bytes, const DeviceLimits& limits) {
  return at_most("largest buffer", bytes, limits.buffer_bytes, fmt::format("a buffer has {} bytes", bytes));
}

}  // namespace kernscope::core
