#include "model/languages/translate.hpp"

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/reporter.hpp"
#include "library/session/run/named_devices.hpp"
#include "model/launch_file/inline_launch.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/support/language.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kTranslateFooter =
    R"(A stencil's code depends on the shape of its grids, which a launch file gives.

Examples:
  kernscope translate md5.il
  kernscope translate heat.toml --device h100
  kernscope translate heat.stencil --shape 64,512,512)";

struct TranslateArguments {
  std::string file;
  std::string shape;
  std::string device;
};

/// With buffers that only stand for a launch's.
LaunchPlan example_plan(const std::string& file, const Shape& shape) {
  LaunchPlan plan{.file = file, .source = read_source(file, "", {})};
  if (language_of(file) == Language::AmdIl) return translated(std::move(plan));
  plan.launches.emplace_back();
  for (const Socket& socket : sockets_of(plan.source)) {
    const Shape& own = shape.empty() || socket.has_own_shape ? socket.example.shape : shape;
    plan.buffers.push_back({{socket.name, {socket.example.element, own}}});
    plan.launches.front().arguments.push_back({socket.name, {}, BufferReference{socket.name}});
  }
  return translated(std::move(plan));
}

void translate(const TranslateArguments& arguments) {
  const std::string& file = arguments.file;
  const Shape shape = parse_sizes("--shape", arguments.shape);
  if (language_of(file) != Language::Stencil && !shape.empty())
    throw InputError("--shape is only for a .stencil file");
  LaunchPlan plan{.source = {file}};
  if (is_translated(file)) plan = example_plan(file, shape);
  if (!is_kernel_source(file)) plan = read_launch_file(file);
  if (!plan.source.translated_from)
    throw InputError(fmt::format("{} is neither a stencil nor AMD IL, so it has no translation",
                                 plan.source.path.string()));
  if (!arguments.device.empty())
    plan = fitted_to(plan, limits_for(find_profile(arguments.device), Api::OpenCL)).value_or(plan);
  fmt::print("{}", plan.source.text);
}

}  // namespace

void add_translate(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<TranslateArguments>();
  CLI::App& command = add_command(app, "translate", kTranslateFooter,
                                  "Print the OpenCL C that a stencil or an AMD IL kernel runs as");
  add_value(command, "file", "FILE", arguments->file, "A .stencil or .il file, or a launch file for one")
      ->required();
  add_value(command, "--shape", "N[,N[,N]]", arguments->shape,
            "Of a bare stencil's grids (default: 1024, 64,64 or 16,16,16)");
  add_value(command, "--device", "NAME", arguments->device,
            "Fit a stencil to this device's or profile's limits");
  command.callback([arguments, &status] { status = reporting([&] { translate(*arguments); }); });
}

}  // namespace kernscope::core::cli
