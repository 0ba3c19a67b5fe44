#include "library/src/program.hpp"

#include <fmt/format.h>

#include "library/session/run/bound_plan.hpp"
#include "model/languages/translation/translated_from.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/recording/plan_hash.hpp"
#include "model/source/build_options.hpp"
#include "model/source/included_files.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1 {
namespace detail {
namespace {

std::string key_of(const ProgramSource& source, bool is_file) {
  std::string all = is_file ? "file" : "text";
  const auto add = [&](std::string_view part) { all += fmt::format("{}:{}", part.size(), part); };
  for (const std::string& part : {source.path.string(), source.text, source.options, source.folder.string()})
    add(part);
  if (source.translated_from) add(source.translated_from->text);
  for (const std::string& name : source.kernels) add(name);
  for (const IncludedFile& file : included_files(source)) add(file.text);
  return hash_of(std::as_bytes(std::span(all)));
}

std::string numbered(std::string_view text) {
  std::string result;
  unsigned number = 0;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string& line : split(text, '\n')) result += fmt::format("{:5} | {}\n", ++number, line);
  return result;
}

std::shared_ptr<Compiled> compile_anew(Engine& engine, ProgramSource source, bool is_file) {
  auto compiled = std::make_shared<Compiled>();
  compiled->source = std::move(source);
  compiled->is_file = is_file;
  const ProgramSource& kept = compiled->source;
  try {
    check_build_options(kept);
    compiled->built = build_source(kept, *engine.device);
  } catch (const core::CompileError& error) {
    if (is_file) throw;
    throw core::CompileError(kept.path.string(), "source:\n" + numbered(kept.text) + error.log());
  }
  compiled->suppressions = engine.suppressions;
  compiled->suppressions.add_source(kept.path.string(), written_text(kept));
  compiled->writer = DiagnosticWriter(false, lines_of(kept));
  return compiled;
}

}  // namespace

SourceLines lines_of(const ProgramSource& source) {
  SourceLines lines;
  lines.add(source.path.string(), written_text(source));
  return lines;
}

std::shared_ptr<Compiled> compile(const BackendPointer& backend, ProgramSource source, bool is_file,
                                  const BuildOptions& options) {
  Engine& engine = *backend->engine;
  double start = seconds_now();
  const std::string label = "build " + source.path.filename().string();
  source.options = options.flags;
  source.kernels = options.templates;
  const std::string key = translating([&] {
    if (!source.options.empty()) source.folder = std::filesystem::current_path();
    return key_of(source, is_file);
  });
  const auto find = [&] {
    const std::scoped_lock lock(backend->mutex);
    const auto known = backend->programs.find(key);
    return known != backend->programs.end() ? known->second : nullptr;
  };
  std::shared_ptr<Compiled> compiled = find();
  // A translation is looked up for each of its runs, which the user does not see as a build.
  if (compiled && source.translated_from) return compiled;
  if (!compiled) {
    const double asked = start;
    engine.call([&] {
      start = seconds_now();
      // Another thread may have built it meanwhile.
      compiled = find();
      if (!compiled) compiled = compile_anew(engine, std::move(source), is_file);
      const std::scoped_lock lock(backend->mutex);
      backend->programs[key] = compiled;
    });
    engine.log_on_host(Activity::Wait, "wait", asked);
  }
  engine.log_on_host(Activity::Compile, label, start);
  return compiled;
}

}  // namespace detail

Program Backend::build_file(const std::filesystem::path& path, const BuildOptions& options) const {
  if (is_translated(path))
    throw InputError(
        fmt::format("{} has no kernels to call by name; load it as a Stencil or an IlKernel", path.string()));
  ProgramSource source = detail::translating([&] { return read_source(path, "", {}); });
  return detail::program_of(
      {state_of(*this), detail::compile(state_of(*this), std::move(source), true, options)});
}

Program Backend::build_text(const std::string& text, const std::filesystem::path& name,
                            const BuildOptions& options) const {
  const std::string extension = extension_of(name);
  if (extension != ".cl" && extension != ".cu" && extension != ".ptx")
    throw InputError(
        fmt::format("the name '{}' must end in .cl, .cu or .ptx, to tell the language", name.string()));
  return detail::program_of(
      {state_of(*this), detail::compile(state_of(*this), {.path = name, .text = text}, false, options)});
}

Kernel Program::operator[](const std::string& name) const {
  const detail::ProgramState& program = *state_of(*this);
  if (name.empty()) throw InputError("a kernel's name cannot be empty");
  const KernelSignature* signature = detail::translating([&] {
    return &find_kernel(program.compiled->built.kernels, name, api_of(program.compiled->source.path));
  });
  detail::KernelState kernel{program.backend, program.compiled, signature};
  if (const auto composed = program.composed.find(name); composed != program.composed.end())
    kernel.settings = composed->second;
  kernel.settings.defaults.resize(signature->parameters.size());
  Kernel result(std::make_shared<const detail::KernelState>(std::move(kernel)));
  return result;
}

std::vector<std::string> Program::kernel_names() const {
  return names_of(state_of(*this)->compiled->built.kernels);
}

std::string Program::log() const { return state_of(*this)->compiled->built.log; }

std::string Program::source() const { return state_of(*this)->compiled->source.text; }

void Program::save_source(const std::filesystem::path& path) const {
  detail::translating([&] { write_atomically(path, {source()}); });
}

AnyArray Program::any_variable(const std::string& name, Type type, const Shape& shape) const {
  const detail::ProgramState& program = *state_of(*this);
  const std::shared_ptr<detail::Engine>& engine = program.backend->engine;
  std::shared_ptr<detail::Memory> memory;
  engine->call([&] {
    const ArrayType stored = detail::to_model(type, shape);
    auto& variables = program.compiled->variables;
    // With another size, the back end says what is wrong.
    if (!variables.contains(name) || variables.at(name)->bytes() != stored.bytes()) {
      const BufferHandle handle =
          engine->device->find_variable(program.compiled->built.handle, {name, stored});
      variables[name] = std::make_shared<detail::Memory>(engine, stored, handle);
    }
    memory = variables.at(name);
  });
  return detail::whole_array(program.backend, std::move(memory), type, shape);
}

}  // namespace kernscope::v1
