#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/reporter.hpp"
#include "library/backends.hpp"
#include "model/text.hpp"

namespace kernscope::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  kernscope devices
  kernscope run saxpy.toml --on opencl:0     use a name from the list)";

void print_text(const DeviceList& list) {
  for (const DeviceInfo& device : list.devices) {
    const DeviceLimits& limits = device.limits;
    const bool is_cuda = device.name.starts_with("cuda");
    fmt::print("{:10} {}\n{:10} {} of up to {} {} ({}), {} KiB of {} memory\n", device.name,
               printable(device.description), "", is_cuda ? "blocks" : "groups", limits.max_group_size,
               is_cuda ? "threads" : "work-items", format_size(limits.max_local_size, 3),
               limits.local_bytes >> 10, is_cuda ? "shared" : "local");
  }
  for (const std::string& problem : list.problems) fmt::print("{}\n", printable(problem));
}

void print_json(const DeviceList& list) {
  using Json = nlohmann::ordered_json;
  Json json{{"format", 1}, {"devices", Json::array()}, {"problems", list.problems}};
  for (const DeviceInfo& device : list.devices) {
    json["devices"].push_back({{"name", device.name},
                               {"description", device.description},
                               {"max_group_size", device.limits.max_group_size},
                               {"max_local_size", device.limits.max_local_size},
                               {"local_bytes", device.limits.local_bytes}});
  }
  fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
}

}  // namespace

void add_devices(CLI::App& app, ExitStatus& status) {
  const auto json = std::make_shared<bool>();
  CLI::App& command = *app.add_subcommand("devices", "List the back ends and devices of this machine");
  command.add_flag("--json", *json, "Print the list as JSON");
  command.footer(kFooter);
  command.callback([json, &status] {
    Reporter reporter;
    reporter.attempt([&](Report&) { (*json ? print_json : print_text)(list_devices()); });
    status = reporter.finish();
  });
}

}  // namespace kernscope::cli
