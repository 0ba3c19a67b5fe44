#include "emulator/debugger/replay/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

std::optional<std::uint64_t> flatten(const Size3& id, const Size3& size) {
  if (id[0] >= size[0] || id[1] >= size[1] || id[2] >= size[2]) return std::nullopt;
  return (id[2] * size[1] + id[1]) * size[0] + id[0];
}

}  // namespace

std::string buffer_expression(const std::string& name) {
  const auto is_plain = [](unsigned char letter) { return letter == '_' || std::isalnum(letter) != 0; };
  const bool is_word = std::ranges::all_of(name, is_plain) && name.find_first_of("0123456789") != 0;
  return is_word ? "::" + name : fmt::format("::\\{}\\", name);
}

Size3 LaunchInfo::global_id(WorkItem who) const {
  const Size3 group = group_id(who);
  Size3 id = local_id(who);
  for (std::size_t axis = 0; axis < id.size(); ++axis)
    id[axis] += group[axis] * local[axis] + geometry.offset[axis];
  return id;
}

std::optional<WorkItem> LaunchInfo::item_at(const Size3& global_id) const {
  Size3 group{};
  Size3 item{};
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    if (global_id[axis] < geometry.offset[axis]) return std::nullopt;
    group[axis] = (global_id[axis] - geometry.offset[axis]) / local[axis];
    item[axis] = (global_id[axis] - geometry.offset[axis]) % local[axis];
  }
  const auto index = group_at(group);
  if (!index) return std::nullopt;
  return WorkItem{*index, static_cast<std::uint32_t>(flatten(item, local).value_or(0))};
}

std::optional<std::uint64_t> LaunchInfo::group_at(const Size3& group_id) const {
  return flatten(group_id, groups);
}

std::optional<std::uint32_t> LaunchInfo::index_in_group(const Size3& local_id) const {
  return flatten(local_id, local);
}

std::string LaunchInfo::name_of(WorkItem who) const {
  const std::string item = "work-item " + format_id(global_id(who));
  if (api != Api::Cuda) return fmt::format("{} in group {}", item, format_id(group_id(who)));
  return fmt::format("thread {} in block {} ({})", format_id(local_id(who)), format_id(group_id(who)), item);
}

}  // namespace kernscope::core::emulator::debug
