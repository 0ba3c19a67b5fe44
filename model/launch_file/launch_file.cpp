#include "model/launch_file/launch_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/languages/translate.hpp"
#include "model/launch_file/tables.hpp"
#include "model/source/build_options.hpp"
#include "model/support/files.hpp"

namespace kernscope::core {
namespace {

ProgramSource source_in(const TomlValue& table, const std::filesystem::path& folder) {
  const TomlValue source = table.require("source", "source = \"kernel.cl\" above the first table");
  const auto options = table.find("options");
  return blame(source.where(),
               [&] { return read_source(folder / source.text(), options ? options->text() : "", folder); });
}

void read_links(const TomlValue& links, ProgramSource& source) {
  for (const TomlValue& table : links.tables()) {
    table.allow_only({"source", "options"});
    if (!table.find("source")) table.fail("this link has no source; add source = \"other.cl\"");
    ProgramSource other = source_in(table, source.folder);
    if (language_of(source.path) != Language::OpenclC || language_of(other.path) != Language::OpenclC)
      table.fail("only OpenCL C can be linked");
    blame(table.where(), [&] { check_build_options(other); });
    source.linked.push_back(std::move(other));
  }
}

}  // namespace

bool may_be_launch_file(const std::filesystem::path& path) {
  try {
    const TomlValue root = TomlValue::read(path);
    const auto source = root.find("source");
    return root.find("launch") || root.find("buffers") ||
           (source && source->is_text() && is_kernel_source(source->text()));
  } catch (const InputError&) {
    return true;
  }
}

ProgramSource read_source(const std::filesystem::path& path, std::string options,
                          std::filesystem::path folder) {
  if (!is_kernel_source(path)) {
    throw InputError(fmt::format(
        "cannot tell the language of {}; OpenCL C files end in .cl, CUDA C++ in .cu, PTX in .ptx, "
        "stencils in .stencil and AMD IL in .il",
        path.string()));
  }
  return {path, read_text(path), std::move(options), std::move(folder)};
}

void check_buffer_name(const std::string& name) {
  const auto unfit = [](unsigned char letter) { return letter == '/' || letter == '\\' || letter < ' '; };
  if (name.empty() || std::ranges::any_of(name, unfit)) {
    throw InputError(fmt::format("'{}' cannot name a buffer; use no slashes or control characters", name));
  }
}

LaunchPlan read_launch_file(const std::filesystem::path& path) {
  const TomlValue root = TomlValue::read(path);
  root.check_format(kLaunchFileFormat);
  root.allow_only({"format", "source", "options", "link", "buffers", "variables", "launch", "expect"});

  LaunchPlan plan{.file = path};
  if (const auto options = root.find("options")) plan.options_where = options->where();
  plan.source = source_in(root, path.parent_path());
  if (const auto links = root.find("link")) read_links(*links, plan.source);

  for (const std::string_view section : {"buffers", "variables"}) {
    for (const TomlValue& table : root.entries_of(section)) {
      plan.buffers.push_back(launch_file::read_buffer(table, plan));
      plan.buffers.back().is_variable = section == "variables";
    }
  }
  const TomlValue launches = root.require("launch", "a [[launch]] table with kernel, global and args");
  for (const TomlValue& table : launches.tables()) {
    plan.launches.push_back(launch_file::read_launch(table, plan));
    plan.source.kernels.push_back(plan.launches.back().kernel);
  }
  if (plan.launches.empty()) launches.fail("there is no launch; add a [[launch]] table");
  for (const TomlValue& table : root.entries_of("expect")) {
    plan.expectations.push_back(launch_file::read_expectation(table, plan));
  }
  return translated(std::move(plan));
}

}  // namespace kernscope::core
