#include "model/cuda/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/build_options.hpp"
#include "model/cuda/ptx_program.hpp"
#include "model/cuda/standard_headers.hpp"
#include "model/files.hpp"
#include "model/text.hpp"

namespace kernscope::cuda {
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
    if (option.starts_with("-I") && !is_system_header(option.substr(2) + "/any.h"))
      folders.emplace_back(option.substr(2));
  }
  for (const std::filesystem::path& folder : folders) {
    std::erase_if(input.headers, [&](const auto& header) {
      std::error_code ignored;
      return header.first.ends_with(".h") && std::filesystem::is_regular_file(folder / header.first, ignored);
    });
  }
}

/// NVRTC stumbles over the byte-order mark that Windows editors write. Gives it those headers without one.
bool replace_marked_headers(NvrtcInput& input, const std::string& log) {
  bool replaced = false;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t end = line.rfind("(1): error: unrecognized token");
    const std::filesystem::path path = line.substr(0, end);
    if (std::error_code ignored; end == std::string::npos ||
                                 !std::filesystem::is_regular_file(path, ignored) || path == input.path ||
                                 input.headers.contains(path)) {
      continue;
    }
    const std::string text = fmt::format("#line 1 {:?}\n{}", path.string(), read_text(path));
    // The #include may have named it by any tail of its path.
    for (std::string_view tail = path.native(); !tail.empty();
         tail.remove_prefix(std::min(tail.find('/'), tail.size() - 1) + 1)) {
      input.headers.emplace(tail, text);
    }
    input.options.push_back("-I" + (path.parent_path() / ".").string());
    replaced = true;
  }
  return replaced;
}

/// Whether a failed compilation is worth repeating with the changes that this makes to `input`.
bool amend(NvrtcInput& input, const std::string& log) {
  if (replace_marked_headers(input, log)) return true;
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
  NvrtcOutput output = run_nvrtc(input);
  while (!output.succeeded && amend(input, output.log)) output = run_nvrtc(input);
  output.log = trimmed(output.log);
  if (!output.log.empty()) output.log += '\n';
  if (!output.succeeded) throw CompileError(input.path, output.log + advice(source, output.log));
  return output;
}

}  // namespace kernscope::cuda
