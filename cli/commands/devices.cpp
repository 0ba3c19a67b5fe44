#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/run/run_options.hpp"
#include "library/session/run/backends.hpp"
#include "library/session/run/named_devices.hpp"
#include "model/support/files.hpp"
#include "model/support/output_guard.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kDevicesFooter = R"(Examples:
  kernscope devices
  kernscope run saxpy.toml --on opencl:0               use a name from the list
  kernscope devices --save                             keep the first device's limits among your profiles
  kernscope devices --save cuda opencl -o gpu.toml     write both sides of one GPU to a file)";

struct DevicesArguments {
  bool json = false;
  bool save = false;
  bool force = false;
  std::vector<std::string> names;
  std::string file;
  RouteOptions route;
};

std::vector<std::string> apis_of(const DeviceProfile& profile) {
  std::vector<std::string> apis;
  if (profile.opencl) apis.emplace_back("opencl");
  if (profile.cuda) apis.emplace_back("cuda");
  return apis;
}

void print_text(const DeviceList& list, const ProfileList& profiles) {
  for (const DeviceInfo& device : list.devices) {
    const DeviceLimits& limits = device.limits;
    const bool is_cuda = device.name.starts_with("cuda");
    fmt::print("{:10} {}\n{:10} {} of up to {} {} ({}), {} KiB of {} memory\n", printable(device.name),
               printable(device.description), "", is_cuda ? "blocks" : "groups", limits.max_group_size,
               is_cuda ? "threads" : "work-items", format_size(limits.max_local_size, 3),
               limits.local_bytes >> 10, is_cuda ? "shared" : "local");
  }
  for (const std::string& problem : list.problems) fmt::print("{}\n", printable(problem));
  fmt::print("\nProfiles, for --device:\n");
  const std::string* last_source = nullptr;
  for (const DeviceProfile& profile : profiles.profiles) {
    if (!profile.source.empty() && (last_source == nullptr || *last_source != profile.source))
      fmt::print("  source: {}\n", printable(profile.source));
    last_source = &profile.source;
    fmt::print("    {:16} {:12} {}\n", printable(profile.name),
               fmt::format("{}", fmt::join(apis_of(profile), ", ")), printable(profile.description));
  }
  for (const std::string& problem : profiles.problems) fmt::print("{}\n", printable(problem));
}

void print_json(const DeviceList& list, const ProfileList& profiles) {
  using Json = nlohmann::ordered_json;
  Json json{
      {"format", 1}, {"devices", Json::array()}, {"problems", list.problems}, {"profiles", Json::array()}};
  for (const DeviceInfo& device : list.devices) {
    json["devices"].push_back({{"name", device.name},
                               {"description", device.description},
                               {"driver", device.driver},
                               {"max_group_size", device.limits.max_group_size},
                               {"max_local_size", device.limits.max_local_size},
                               {"local_bytes", device.limits.local_bytes}});
  }
  for (const DeviceProfile& profile : profiles.profiles) {
    json["profiles"].push_back({{"name", profile.name},
                                {"description", profile.description},
                                {"source", profile.source},
                                {"apis", apis_of(profile)}});
  }
  for (const std::string& problem : profiles.problems) json["problems"].push_back(problem);
  fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
}

/// "NVIDIA H100 (sm_90)" gives "nvidia-h100".
std::string file_name_for(const std::string& description) {
  std::string name;
  for (const char letter : lower_case(description.substr(0, description.find(" (")))) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (is_plain || (!name.empty() && !name.ends_with('-'))) name += is_plain ? letter : '-';
  }
  if (name.ends_with('-')) name.pop_back();
  return (name.empty() ? "device" : name) + ".toml";
}

DeviceProfile merged_profile(std::vector<std::string> names, const WorkerRoute& route) {
  if (names.empty()) {
    const DeviceList list = list_devices(route);
    if (list.devices.size() < 2)
      throw BackendError(fmt::format("there is no device to save: {}", fmt::join(list.problems, "; ")));
    names.push_back(list.devices[1].name);
  }
  DeviceProfile merged = find_profile(names.front(), {.route = route});
  for (std::size_t i = 1; i < names.size(); ++i) {
    const DeviceProfile other = find_profile(names[i], {.route = route});
    if ((other.opencl && merged.opencl) || (other.cuda && merged.cuda))
      throw InputError("a profile holds one OpenCL device and one CUDA device at most");
    if (other.opencl) merged.opencl = other.opencl;
    if (other.cuda) merged.cuda = other.cuda;
  }
  return merged;
}

void save(DevicesArguments arguments) {
  if (arguments.file.empty() && !arguments.names.empty() && extension_of(arguments.names.back()) == ".toml") {
    arguments.file = arguments.names.back();
    arguments.names.pop_back();
  }
  const DeviceProfile profile = merged_profile(arguments.names, arguments.route.route());
  std::error_code ignored;
  const bool is_kept_by_name = arguments.file.empty() && !profile_folder().empty();
  if (is_kept_by_name) fs::create_directories(profile_folder(), ignored);
  const fs::path file = arguments.file.empty() ? profile_folder() / file_name_for(profile.description)
                                               : fs::path(arguments.file);
  if (!arguments.force && fs::is_regular_file(file, ignored))
    throw InputError(fmt::format("{} exists; add --force to replace it", file.string()));
  write_output(file, ".toml", to_toml(profile));
  fmt::print("wrote {}; use it as --device {}\n", printable(file.string()),
             printable((is_kept_by_name ? file.stem() : file).string()));
}

void show_or_save(const DevicesArguments& arguments) {
  if (arguments.save) {
    save(arguments);
  } else {
    (arguments.json ? print_json : print_text)(list_devices(arguments.route.route()), list_profiles());
  }
}

}  // namespace

void add_devices(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<DevicesArguments>();
  CLI::App& command = add_command(app, "devices", kDevicesFooter,
                                  "List the back ends, devices and profiles, or save a profile");
  CLI::Option* json = command.add_flag("--json", arguments->json, "Print the list as JSON");
  CLI::Option* save =
      command.add_flag("--save", arguments->save, "Write a device's limits as a profile")->excludes(json);
  add_value(command, "devices,--device", "NAME", arguments->names, "What to save (default: the first device)")
      ->needs(save);
  add_value(command, "-o,--output", "FILE", arguments->file,
            "Where to save it (default: among your profiles)")
      ->needs(save);
  command.add_flag("--force", arguments->force, "Replace an existing file")->needs(save);
  add_route_flags(command, arguments->route);
  command.callback([arguments, &status] { status = reporting([&] { show_or_save(*arguments); }); });
}

}  // namespace kernscope::core::cli
