#include "model/languages/cuda/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/source/build_options.hpp"
#include "model/source/included_files.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cuda {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

/// Other kernels are compiled without being asked for.
std::vector<std::string> template_instances(const std::vector<std::string>& kernels) {
  std::set<std::string> instances;
  for (const std::string& kernel : kernels) {
    if (trimmed(kernel).ends_with('>') && !mentions(kernel, {"\n", "\r"})) instances.insert(kernel);
  }
  return {instances.begin(), instances.end()};
}

/// A header in memory would hide the user's own "math.h".
void prefer_users_headers(NvrtcInput& input) {
  std::vector<std::filesystem::path> folders{std::filesystem::path(input.path).parent_path()};
  for (const std::string& option : input.options) {
    // The system's headers are written for a host compiler.
    if (option.starts_with("-I") && !is_system_header(option.substr(2) + "/math.h"))
      folders.emplace_back(option.substr(2));
  }
  for (const std::filesystem::path& folder : folders) {
    std::erase_if(input.headers, [&](const auto& header) {
      std::error_code ignored;
      return header.first.ends_with(".h") && std::filesystem::is_regular_file(folder / header.first, ignored);
    });
  }
}

/// NVRTC takes neither a byte-order mark nor UTF-16, so such headers are handed to it decoded. It finds those
/// by the very words of an #include. Each name leads on to the full path, which keeps #pragma once and the
/// header's own includes working.
void add_decoded_headers(NvrtcInput& input, const ProgramSource& source) {
  const std::vector<IncludedFile> files = included_files(source);
  const auto is_unique = [&](const std::string& name) {
    return std::ranges::count_if(files, [&](const IncludedFile& file) {
             return std::ranges::count(file.names, name) != 0;
           }) == 1;
  };
  for (const IncludedFile& file : files) {
    if (file.is_as_on_disk) continue;
    input.headers.emplace(file.path, file.text);
    for (const std::string& name : file.names) {
      if (is_unique(name)) input.headers.emplace(name, fmt::format("#include \"{}\"\n", file.path.string()));
    }
  }
}

/// Whether a failed compilation is worth repeating with the changes that this makes to `input`.
bool amend(NvrtcInput& input, const std::string& log) {
  const std::string implicit = fmt::format("--pre-include={}", kImplicitHeader);
  // Only on demand: it takes time, and a source written for NVRTC may define the same names itself.
  if (std::ranges::count(input.options, implicit) == 0 &&
      mentions(log, {"is undefined", "has no member", "must be a class or namespace name"})) {
    input.options.insert(input.options.begin(), implicit);
    return true;
  }
  if (input.instances.empty() || !mentions(log, {"__nv_name_map("})) return false;
  const auto is_quoted = [&](const std::string& instance) {
    return mentions(log, {fmt::format("nv_mangled_name {}\n", instance)});
  };
  if (std::erase_if(input.instances, is_quoted) == 0) input.instances.clear();
  return true;
}

std::string advice(const ProgramSource& source, const std::string& log) {
  const bool has_host_code = mentions(log, {"__host__ function", "kernel launch", "<iostream>", "<vector>",
                                            "<string>", "<chrono>", "<random>"}) ||
                             mentions(source.text, {"<<<", "int main("});
  if (has_host_code && !mentions(source.text, {"__CUDACC_RTC__"})) {
    return "note: only device code can be compiled; put host code, with the headers that it includes, "
           "between '#ifndef __CUDACC_RTC__' and '#endif'; or build the program with nvcc, and check it with "
           "'kernscope exec'\n";
  }
  if (mentions(log,
               {"source file \"cuda", "source file \"crt/", "source file \"cub/", "source file \"nv/"})) {
    return "note: the CUDA toolkit's headers are looked for beside NVRTC and under CUDA_HOME; -I adds a "
           "folder\n";
  }
  return "";
}

}  // namespace

NvrtcOutput compile(const ProgramSource& source) {
  if (const std::size_t zero = source.text.find('\0'); zero != std::string::npos) {
    const auto line = std::count(source.text.data(), source.text.data() + zero, '\n') + 1;
    throw InputError({source.path.string(), static_cast<unsigned>(line)},
                     "the source has a zero byte; save it as UTF-8, or as UTF-16 with a byte-order mark");
  }
  NvrtcInput input{source.path.string(), source.text, nvrtc_options(source),
                   template_instances(source.kernels), standard_headers()};
  prefer_users_headers(input);
  add_decoded_headers(input, source);
  NvrtcOutput output = run_nvrtc(input);
  while (!output.succeeded && amend(input, output.log)) output = run_nvrtc(input);
  output.log = trimmed(output.log);
  if (!output.log.empty()) output.log += '\n';
  if (!output.succeeded) throw CompileError(input.path, output.log + advice(source, output.log));
  return output;
}

}  // namespace kernscope::core::cuda
