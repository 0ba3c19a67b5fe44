#include "model/languages/cuda/ptx_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "model/languages/cuda/compile.hpp"
#include "model/languages/cuda/signatures.hpp"
#include "model/source/build_options.hpp"
#include "model/source/names.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cuda {
namespace {

/// NVRTC puts the working folder in front of every relative path, spelled as the shell has it in $PWD.
void restore_relative_paths(ptx::Module& module, const fs::path& source) {
  std::error_code error;
  const char* logical = std::getenv("PWD");
  const bool is_current = logical != nullptr && fs::equivalent(logical, ".", error);
  const std::string prefix = ((is_current ? fs::path(logical) : fs::current_path(error)) / "").string();
  if (error || source.is_absolute()) return;
  for (auto& [index, path] : module.files) {
    if (path.starts_with(prefix) && !is_system_header(path)) path.erase(0, prefix.size());
  }
}

/// A relative `.file` means the file beside the PTX, if there is one.
void anchor_relative_paths(ptx::Module& module, const fs::path& source) {
  for (auto& [index, path] : module.files) {
    const fs::path beside = source.parent_path() / path;
    if (std::error_code ignored; fs::is_regular_file(beside, ignored)) path = beside.string();
  }
}

/// The user never sees NVRTC's PTX, so a mistake in it, which inline assembly made, is shown at its `.loc`.
[[noreturn]] void blame_source(const InputError& error, const std::string& ptx, const fs::path& source) {
  const std::vector<std::string> lines = split(ptx, '\n');
  const std::size_t index = std::clamp<std::size_t>(error.where().line, 1, lines.size()) - 1;
  SourceLocation where{source.string()};
  for (std::size_t i = index; i-- > 0;) {
    std::istringstream words(lines[i]);
    std::string directive;
    unsigned file = 0;
    unsigned line = 0;
    if (!(words >> directive >> file >> line) || directive != ".loc") continue;
    const auto names_source = [&](const std::string& text) {
      return trimmed(text).starts_with(fmt::format(".file\t{} ", file)) &&
             text.ends_with(source.filename().string() + '"');
    };
    if (std::ranges::any_of(lines, names_source)) where.line = line;
    break;
  }
  throw InputError(where,
                   fmt::format("{}, in the generated PTX '{:.200}'", error.what(), trimmed(lines[index])));
}

/// An instance keeps the name that it was asked for by, which may use typedefs and leave out default
/// arguments.
void name_instances(std::vector<KernelSignature>& kernels,
                    const std::map<std::string, std::string>& symbols) {
  std::set<std::string> named;
  for (const auto& [instance, symbol] : symbols) {
    const auto kernel = std::ranges::find(kernels, symbol, &KernelSignature::symbol);
    if (kernel == kernels.end()) continue;
    const bool is_first = named.insert(symbol).second;
    if (same_name(kernel->name, instance)) continue;
    KernelSignature& renamed = is_first ? *kernel : kernels.emplace_back(*kernel);
    renamed.name = instance;
  }
}

PtxProgram load_cuda(const ProgramSource& source) {
  NvrtcOutput output = compile(source);
  PtxProgram program{.text = std::move(output.ptx), .log = std::move(output.log)};
  try {
    program.module = ptx::parse(program.text, fmt::format("PTX of {}", source.path.string()));
  } catch (const InputError& error) {
    blame_source(error, program.text, source.path);
  }
  restore_relative_paths(program.module, source.path);
  program.kernels = signatures_of(program.module);
  name_instances(program.kernels, output.symbols);
  return program;
}

}  // namespace

PtxProgram load_program(const ProgramSource& source, ptx::Bodies bodies_of_ptx) {
  if (language_of(source.path) == Language::CudaCpp) return load_cuda(source);
  check_build_options(source);
  PtxProgram program{.text = source.text,
                     .module = ptx::parse(source.text, source.path.string(), bodies_of_ptx)};
  anchor_relative_paths(program.module, source.path);
  program.kernels = signatures_of(program.module);
  return program;
}

const ptx::Variable& find_variable(const ptx::Module& module, std::string_view name) {
  std::vector<const ptx::Variable*> matches;
  std::vector<std::string> valid;
  for (const ptx::Variable& variable : module.variables) {
    if (variable.space != ptx::StateSpace::Global && variable.space != ptx::StateSpace::Constant) continue;
    if (variable.name == name) return variable;
    const std::string written = source_name(variable.name);
    if (same_name(written, name)) matches.push_back(&variable);
    // String constants and the toolkit's own objects would bury the user's names.
    if (!written.starts_with('$') && !written.starts_with("__") && !written.starts_with("cuda::") &&
        !written.starts_with("thrust::")) {
      valid.push_back(written);
    }
  }
  if (matches.empty()) throw InputError(unknown_name("variable", name, valid));
  if (matches.size() > 1) {
    throw InputError(fmt::format("several variables are called '{}'; give a symbol, such as {} or {}", name,
                                 matches[0]->name, matches[1]->name));
  }
  return *matches.front();
}

}  // namespace kernscope::core::cuda
