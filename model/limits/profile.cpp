#include "model/limits/profile.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "model/support/files.hpp"
#include "model/support/text.hpp"
#include "model/toml/toml_value.hpp"

namespace kernscope::core {
namespace {

template <class Value>
struct Key {
  std::string_view name;
  Value DeviceLimits::* member;
};

constexpr auto kCountKeys = std::to_array<Key<std::uint64_t>>({
    {"max_rank", &DeviceLimits::max_rank},
    {"max_group_size", &DeviceLimits::max_group_size},
    {"local_bytes", &DeviceLimits::local_bytes},
    {"static_local_bytes", &DeviceLimits::variable_local_bytes},
    {"constant_bytes", &DeviceLimits::constant_bytes},
    {"constant_arguments", &DeviceLimits::constant_arguments},
    {"parameter_bytes", &DeviceLimits::parameter_bytes},
    {"buffer_bytes", &DeviceLimits::buffer_bytes},
});

constexpr auto kAxisKeys = std::to_array<Key<Size3>>({
    {"max_local_size", &DeviceLimits::max_local_size},
    {"max_groups", &DeviceLimits::max_groups},
});

/// 80 for "sm_80"; 0 for anything else.
unsigned architecture_in(std::string_view name) {
  constexpr std::string_view kPrefix = "sm_";
  unsigned number = 0;
  const bool is_whole = name.starts_with(kPrefix) &&
                        std::from_chars(name.begin() + kPrefix.size(), name.end(), number).ptr == name.end();
  return is_whole && number >= 10 && number < 1000 ? number : 0;
}

/// `devices --save` once kept the architecture only in a description of its own making.
void migrate_architecture(DeviceProfile& profile) {
  const std::string& words = profile.description;
  const std::size_t end = words.rfind(", driver for CUDA ");
  const std::size_t start = words.rfind('(', end);
  if (profile.cuda && profile.cuda->architecture == 0 && end != std::string::npos &&
      start != std::string::npos && profile.source.starts_with("reported by the device"))
    profile.cuda->architecture = architecture_in(words.substr(start + 1, end - start - 1));
}

std::optional<DeviceLimits> read_limits(const std::optional<TomlValue>& table) {
  if (!table) return std::nullopt;
  std::vector<std::string> keys = names_of(kCountKeys);
  std::ranges::copy(names_of(kAxisKeys), std::back_inserter(keys));
  if (table->key() == "cuda") keys.emplace_back("architecture");
  table->allow_only(keys);
  DeviceLimits limits;
  if (const auto value = table->find("architecture")) {
    limits.architecture = value->is_text() ? architecture_in(value->text()) : 0;
    if (limits.architecture == 0) value->fail("'architecture' is a name such as \"sm_80\"");
  }
  for (const auto& [name, member] : kCountKeys) {
    const auto value = table->find(name);
    if (!value) continue;
    limits.*member = value->count();
    if (name.starts_with("max_") && limits.*member == 0)
      value->fail(fmt::format("'{}' must be at least 1", name));
  }
  for (const auto& [name, member] : kAxisKeys) {
    const auto value = table->find(name);
    if (!value) continue;
    const std::vector<std::uint64_t> sizes = value->counts();
    if (sizes.size() != 3 || std::ranges::count(sizes, 0) != 0)
      value->fail(fmt::format("'{}' needs three numbers of at least 1, for the axes x, y and z", name));
    std::ranges::copy(sizes, (limits.*member).begin());
  }
  return limits;
}

std::string table_text(std::string_view title, const std::optional<DeviceLimits>& limits) {
  if (!limits) return "";
  std::string text = fmt::format("\n[{}]\n", title);
  if (limits->architecture != 0) text += fmt::format("architecture = \"sm_{}\"\n", limits->architecture);
  // TOML's integers end at 2^63 - 1, which is as good as no limit.
  const auto written = [](std::uint64_t limit) { return std::min<std::uint64_t>(limit, INT64_MAX); };
  for (const auto& [name, member] : kCountKeys) {
    if ((*limits).*member != kNoLimit) text += fmt::format("{} = {}\n", name, written((*limits).*member));
  }
  for (const auto& [name, member] : kAxisKeys) {
    const Size3& sizes = (*limits).*member;
    if (sizes == DeviceLimits{}.*member) continue;
    text += fmt::format("{} = [{}, {}, {}]\n", name, written(sizes[0]), written(sizes[1]), written(sizes[2]));
  }
  return text;
}

/// Printable text is quoted in TOML as in JSON.
std::string toml_string(const std::string& text) { return nlohmann::json(printable(text)).dump(); }

}  // namespace

DeviceProfile read_profile(const std::filesystem::path& path) {
  const TomlValue root = TomlValue::read(path);
  root.check_format(kProfileFormat);
  root.allow_only({"format", "description", "source", "opencl", "cuda"});
  DeviceProfile profile{.name = path.stem(),
                        .opencl = read_limits(root.find("opencl")),
                        .cuda = read_limits(root.find("cuda"))};
  if (const auto description = root.find("description")) profile.description = description->text();
  if (const auto source = root.find("source")) profile.source = source->text();
  if (!profile.opencl && !profile.cuda)
    root.fail("this profile has no limits; add an [opencl] or a [cuda] table");
  migrate_architecture(profile);
  return profile;
}

std::string to_toml(const DeviceProfile& profile) {
  return fmt::format("format = {}\ndescription = {}\nsource = {}\n{}{}", kProfileFormat,
                     toml_string(profile.description), toml_string(profile.source),
                     table_text("opencl", profile.opencl), table_text("cuda", profile.cuda));
}

std::filesystem::path profile_folder() {
  for (const auto& [variable, below] : {std::pair("XDG_CONFIG_HOME", ""), std::pair("HOME", ".config")}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return std::filesystem::path(base) / below / "kernscope/profiles";
  }
  return {};
}

std::vector<std::filesystem::path> saved_profiles() {
  std::vector<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(profile_folder(), absent)) {
    if (extension_of(entry.path()) == ".toml") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace kernscope::core
