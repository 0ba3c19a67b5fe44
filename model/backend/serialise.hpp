#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <variant>

#include "model/findings/finding.hpp"
#include "model/limits/limits.hpp"

// How the basic types travel between Kernscope's own processes. Users see none of these forms.

// NOLINTBEGIN(readability-identifier-naming): these are nlohmann-json's names.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

/// As [index, value].
template <class... Types>
struct nlohmann::adl_serializer<std::variant<Types...>> {
  static void to_json(json& out, const std::variant<Types...>& value) {
    std::visit([&](const auto& held) { out = json::array({value.index(), held}); }, value);
  }
  static void from_json(const json& in, std::variant<Types...>& value) {
    std::size_t index = 0;
    ((in.at(0) == index++ ? void(value = in.at(1).get<Types>()) : void()), ...);
  }
};
// NOLINTEND(readability-identifier-naming)

namespace kernscope::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLocation, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Geometry, rank, global, local, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceLimits, max_group_size, max_local_size, local_bytes, max_groups,
                                   variable_local_bytes, max_rank, constant_bytes, constant_arguments,
                                   parameter_bytes, buffer_bytes, architecture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, where, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryAccess, kind, object, buffer, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, kind, severity, message, where, kernel, count,
                                                work_items, work_item, group, related, partner, thread,
                                                sub_kind, access)

}  // namespace kernscope::core
