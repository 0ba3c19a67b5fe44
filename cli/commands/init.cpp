#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/reporter.hpp"
#include "library/session/run/backends.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/launch_template.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/language.hpp"
#include "model/support/output_guard.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kInitFooter = R"(Examples:
  kernscope init saxpy.cl
  kernscope init filters.cl --kernel blur --options='-D RADIUS=2' -o blur.toml
  kernscope init reduce.cu --kernel 'reduce<float, 256>')";

struct InitArguments {
  std::string source;
  std::string kernel;
  std::string options;
  std::string output;
  bool force = false;
};

struct Draft {
  std::string text;
  std::string subject;
  std::string advice;
};

Draft draft_for(ProgramSource program, const std::string& relative_path, const InitArguments& arguments) {
  if (is_translated(program.path)) {
    if (!arguments.kernel.empty() || !arguments.options.empty())
      throw InputError("--kernel and --options are not for a stencil or an IL kernel");
    return {launch_template(sockets_of(program), relative_path), program.path.filename()};
  }
  if (!arguments.kernel.empty()) program.kernels = {arguments.kernel};
  const auto kernels = read_signatures(program);
  const bool takes_first = arguments.kernel.empty() && kernels.size() > 1;
  const KernelSignature& kernel =
      takes_first ? kernels.front() : find_kernel(kernels, arguments.kernel, api_of(program.path));
  return {launch_template(kernel, program, relative_path), fmt::format("kernel '{}'", kernel.name),
          takes_first ? fmt::format("--kernel chooses among: {}\n", fmt::join(names_of(kernels), ", ")) : ""};
}

void init(const InitArguments& arguments) {
  namespace fs = std::filesystem;
  const fs::path source = arguments.source;
  const fs::path output =
      arguments.output.empty() ? fs::path(source).replace_extension(".toml") : fs::path(arguments.output);
  ProgramSource program = read_source(source, arguments.options, output.parent_path());
  if (is_kernel_source(output))
    throw InputError(output.string() + " is the name of a kernel source; end it in .toml");
  if (!arguments.force && fs::exists(output)) {
    throw InputError(output.string() +
                     " already exists; choose another name with -o, or replace it with --force");
  }
  const fs::path from_output =
      fs::relative(fs::absolute(source).parent_path(), fs::absolute(output).parent_path());
  const Draft draft =
      draft_for(std::move(program), (from_output / source.filename()).lexically_normal(), arguments);
  write_output(output, ".toml", draft.text);
  const std::string text = fmt::format("wrote {0} for {1}; check its sizes, then: kernscope run {0}\n{2}",
                                       output.string(), draft.subject, draft.advice);
  fmt::print("{}", printable(text));
}

}  // namespace

void add_init(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<InitArguments>();
  CLI::App& command =
      add_command(app, "init", kInitFooter, "Write a commented launch file from a kernel's signature");
  add_value(command, "source", "FILE", arguments->source, "A kernel source (.cl, .cu, .ptx, .stencil or .il)")
      ->required();
  add_value(command, "--kernel", "NAME", arguments->kernel, "The kernel (default: the first)");
  add_value(command, "--options", "TEXT", arguments->options,
            "Compiler options, as the launch file will have them");
  add_value(command, "-o,--output", "FILE", arguments->output,
            "The launch file (default: beside the source)");
  command.add_flag("--force", arguments->force, "Replace an existing launch file");
  command.callback([arguments, &status] { status = reporting([&] { init(*arguments); }); });
}

}  // namespace kernscope::core::cli
