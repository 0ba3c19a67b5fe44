#include "library/session/debug/debug_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace kernscope::core {
namespace {

constexpr auto kFilters = std::to_array<std::string_view>({"workitem", "group", "block", "thread"});

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

/// Where the word stands alone, with something after it that `may_follow` lets pass.
template <class Test>
std::size_t find_keyword(std::string_view text, std::string_view word, const Test& may_follow) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::string_view rest = text.substr(at + word.size());
    const bool ends = rest.empty() || is_blank(rest.front()) || rest.front() == '(';
    if ((at == 0 || is_blank(text[at - 1])) && ends && may_follow(trimmed(rest))) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string place_text(const SourceLocation& where) { return fmt::format("{}:{}", where.file, where.line); }

std::string run_text(const debug::Debugger& debugger, debug::RunId run) {
  const bool repeats = debugger.launches()[run.launch].repeat > 1;
  return fmt::format("launch {}{}", run.launch + 1,
                     repeats ? fmt::format(", repeat {}", run.repeat + 1) : "");
}

std::string launch_text(const debug::LaunchInfo& launch) {
  const auto text = [&](const Size3& size) { return format_size(size, launch.geometry.rank); };
  if (volume(launch.groups) == 0)
    return fmt::format("{}, global {}", launch.kernel, text(launch.geometry.global));
  if (launch.api == Api::Cuda)
    return fmt::format("{}, grid {}, block {}", launch.kernel, text(launch.groups), text(launch.local));
  return fmt::format("{}, global {}, local {}", launch.kernel, text(launch.geometry.global),
                     text(launch.local));
}

std::string_view state_text(debug::ItemState state) {
  switch (state) {
    case debug::ItemState::Ready: return "ready";
    case debug::ItemState::AtBarrier: return "at a barrier";
    case debug::ItemState::AtCollective: return "at a collective";
    case debug::ItemState::Spinning: return "spinning";
    case debug::ItemState::Trapped: return "trapped";
    case debug::ItemState::Finished: break;
  }
  return "finished";
}

std::string items_text(const debug::LaunchInfo& launch, const std::vector<std::uint32_t>& items) {
  const auto id = [&](std::uint32_t item) {
    const Size3 local = launch.local_id({0, item});
    if (launch.local[0] == launch.group_size()) return std::to_string(item);
    return fmt::format("({})", fmt::join(std::span(local).first(launch.geometry.rank), ","));
  };
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < items.size(); first = ++last) {
    while (last + 1 < items.size() && items[last + 1] == items[last] + 1) ++last;
    ranges.push_back(first == last ? id(items[first]) : id(items[first]) + '-' + id(items[last]));
  }
  return fmt::format("{}", fmt::join(ranges, ", "));
}

std::string breakpoint_text(const debug::Breakpoint& breakpoint) {
  std::string text;
  switch (breakpoint.trigger) {
    case debug::Trigger::Line: text = "at " + place_text(breakpoint.where); break;
    case debug::Trigger::Write: text = "on writes to " + breakpoint.watched; break;
    case debug::Trigger::Read: text = "on reads of " + breakpoint.watched; break;
    case debug::Trigger::Access: text = "on accesses to " + breakpoint.watched; break;
  }
  if (!breakpoint.function.empty()) text += ", in " + breakpoint.function;
  if (breakpoint.work_item) text += ", workitem " + format_id(*breakpoint.work_item);
  if (breakpoint.group) text += ", group " + format_id(*breakpoint.group);
  if (breakpoint.local_id) text += ", thread " + format_id(*breakpoint.local_id);
  if (!breakpoint.condition.empty()) text += ", if " + breakpoint.condition;
  return text;
}

std::string access_text(const debug::Stop& stop) {
  const std::string where = place_text(stop.access);
  if (stop.before != stop.after)
    return fmt::format("{} changes from {} to {} at {}", stop.element, stop.before, stop.after, where);
  return fmt::format("{} = {} is {} at {}", stop.element, stop.after,
                     stop.has_written ? "written again" : "read", where);
}

Size3 parse_id(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '(' || letter == ')' || letter == ',' || letter == '\t'; },
      ' ');
  std::vector<std::string> words = split(plain, ' ');
  std::erase(words, "");
  Size3 id{};
  bool is_valid = !words.empty() && words.size() <= id.size();
  for (std::size_t axis = 0; is_valid && axis < words.size(); ++axis) {
    const std::string_view word = words[axis];
    const auto [end, error] = std::from_chars(word.begin(), word.end(), id[axis]);
    is_valid = error == std::errc() && end == word.end();
  }
  if (!is_valid) throw InputError(fmt::format("'{}' is not an id; give X, X Y or X Y Z", trimmed(text)));
  return id;
}

std::string parse_clauses(std::string_view text, debug::BreakpointRequest& request) {
  if (const std::size_t at = find_keyword(text, "if", [](std::string_view) { return true; });
      at != std::string_view::npos) {
    request.condition = trimmed(text.substr(at + 2));
    if (request.condition.empty()) throw InputError("'if' needs a condition");
    text = text.substr(0, at);
  }
  const auto is_id = [](std::string_view rest) {
    return !rest.empty() &&
           (rest.front() == '(' || std::isdigit(static_cast<unsigned char>(rest.front())) != 0);
  };
  for (;;) {
    std::optional<std::pair<std::size_t, std::string_view>> last;
    for (const std::string_view word : kFilters) {
      const std::size_t at = find_keyword(text, word, is_id);
      if (at != std::string_view::npos && (!last || at > last->first)) last = {at, word};
    }
    if (!last) return std::string(trimmed(text));
    std::optional<Size3>& within_launch = last->second == "workitem" ? request.work_item : request.group;
    (last->second == "thread" ? request.local_id : within_launch) =
        parse_id(text.substr(last->first + last->second.size()));
    text = text.substr(0, last->first);
  }
}

debug::BreakpointRequest with_clauses(debug::BreakpointRequest request, std::string_view text) {
  text = trimmed(text);
  request.condition.clear();
  debug::BreakpointRequest filtered = request;
  const std::string_view word = text.substr(0, text.find_first_of(" ("));
  // A variable may be called `group` too.
  if ((std::ranges::count(kFilters, word) != 0 || word == "if") && parse_clauses(text, filtered).empty())
    return filtered;
  request.condition = text;
  return request;
}

std::string clauses_text(const debug::BreakpointRequest& request) {
  std::string text;
  if (request.work_item) text += "workitem " + format_id(*request.work_item) + ' ';
  if (request.group) text += "group " + format_id(*request.group) + ' ';
  if (request.local_id) text += "thread " + format_id(*request.local_id) + ' ';
  if (!request.condition.empty()) text += (text.empty() ? "" : "if ") + request.condition;
  return std::string(trimmed(text));
}

}  // namespace kernscope::core
