#include "model/launch_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/files.hpp"
#include "model/launch_file_tables.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

struct Extension {
  std::string_view name;
  std::string_view title;
  bool supported;
};

constexpr std::array<Extension, 5> kLanguages{{
    {".cl", "OpenCL C", true},
    {".cu", "CUDA C++", true},
    {".ptx", "PTX", true},
    {".il", "AMD IL", false},
    {".stencil", "the stencil language", false},
}};

std::vector<TomlValue> tables_under(const TomlValue& root, std::string_view key) {
  const auto parent = root.find(key);
  return parent ? parent->entries() : std::vector<TomlValue>();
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

bool is_kernel_source(const std::filesystem::path& path) {
  return find_named(kLanguages, extension_of(path)) != nullptr;
}

ProgramSource read_source(const std::filesystem::path& path, std::string options,
                          std::filesystem::path folder) {
  const Extension* language = find_named(kLanguages, extension_of(path));
  if (language == nullptr) {
    throw InputError(fmt::format(
        "cannot tell the language of {}; OpenCL C files end in .cl, CUDA C++ in .cu and PTX in .ptx",
        path.string()));
  }
  if (!language->supported) {
    throw InputError(fmt::format(
        "{} is {}, which is not supported; Kernscope runs OpenCL C (.cl), CUDA C++ (.cu) and PTX (.ptx)",
        path.string(), language->title));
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
  root.allow_only({"format", "source", "options", "buffers", "variables", "launch", "expect"});

  LaunchPlan plan{.file = path};
  const TomlValue source = root.require("source", "source = \"kernel.cl\" above the first table");
  const auto options = root.find("options");
  if (options) plan.options_where = options->where();
  plan.source = blame(source.where(), [&] {
    return read_source(path.parent_path() / source.text(), options ? options->text() : "",
                       path.parent_path());
  });

  for (const std::string_view section : {"buffers", "variables"}) {
    for (const TomlValue& table : tables_under(root, section)) {
      plan.buffers.push_back(launch_file::read_buffer(table, plan));
      plan.buffers.back().is_variable = section == "variables";
    }
  }
  const TomlValue launches = root.require("launch", "a [[launch]] table with kernel, global and args");
  if (launches.is_table()) launches.fail("write [[launch]], with double brackets: a file may have several");
  for (const TomlValue& table : launches.list()) {
    plan.launches.push_back(launch_file::read_launch(table, plan));
    plan.source.kernels.push_back(plan.launches.back().kernel);
  }
  if (plan.launches.empty()) launches.fail("there is no launch; add a [[launch]] table");
  for (const TomlValue& table : tables_under(root, "expect")) {
    plan.expectations.push_back(launch_file::read_expectation(table, plan));
  }
  return plan;
}

}  // namespace kernscope
