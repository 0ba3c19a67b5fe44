#include <algorithm>

#include "exec/common/session.hpp"
#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"
#include "exec/opencl/program.hpp"
#include "model/recording/plan_hash.hpp"
#include "model/source/build_options.hpp"
#include "model/source/included_files.hpp"
#include "model/support/shell_word.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::opencl {
namespace {

using Notify = void (*)(cl_program, void*);
using Headers = std::map<std::string, std::string>;

/// Where the headers that are given as programs seem to lie.
constexpr const char* kHeaderFolder = "/opencl-headers";

/// What the three calls have in common.
struct Request {
  Request(cl_uint count, const cl_device_id* devices, const char* given, Notify callback, void* data)
      : options(given != nullptr ? given : ""), notify(callback), user_data(data) {
    require_devices(count, devices);
    require_callback_for(user_data, notify != nullptr);
  }

  void start(const std::shared_ptr<ProgramObject>& program) const {
    require(program->kernel_objects == 0, CL_INVALID_OPERATION, "kernels of the program are still in use");
    program->unload();
    program->status = CL_BUILD_ERROR;
    program->options = options;
    program->log.clear();
    if (program->text) program->binary = {};
    if (notify != nullptr)
      call_later([program, call = notify, data = user_data] { call(id_of(program), data); });
  }

  std::string options;
  Notify notify;
  void* user_data;
};

/// Included files are read now, so that binaries and captures hold what was compiled.
ProgramSource source_of(ProgramObject& program, const Headers& headers, cl_int status_of_options) {
  const std::string text = program.text.value_or("");
  ProgramSource source{
      .path = fmt::format("program-{:.8}.cl", hash_of(std::as_bytes(std::span(text)))),
      .text = text,
      .options = std::string(trimmed(program.options + ' ' + session().settings().build_options)),
      .folder = std::filesystem::current_path(),
      .files = headers};
  if (!headers.empty()) source.options.insert(0, fmt::format("-I{} ", kHeaderFolder));
  try {
    check_build_options(source);
  } catch (const InputError& error) {
    program.log = fmt::format("error: {}\n", error.what());
    throw Refusal(status_of_options, error.what());
  }
  for (IncludedFile& file : included_files(source)) source.files[file.path] = std::move(file.text);
  // A binary may be built in another working folder.
  if (!source.files.empty()) source.options += ' ' + shell_word("-I" + source.folder.string());
  return source;
}

[[noreturn]] void refuse_build(const std::string& log, cl_int status) {
  const std::vector<std::string> lines = split(log, '\n');
  const auto first = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("error: ") != std::string::npos; });
  // A program may try one variant after another.
  throw Refusal(status, first != lines.end() ? *first : log, Blame::Warning);
}

/// Compiles the sources together. Only an executable must define all that it calls, and only it stays loaded.
void translate(ProgramObject& program, ProgramBinary binary, cl_int status_of_failure) {
  for (const ProgramSource& source : binary.sources) {
    session().add_source(source.path, source.text);
    for (const auto& [path, text] : source.files) session().add_source(path, text);
  }
  program.whole = binary.sources.front();
  program.whole.linked.assign(binary.sources.begin() + 1, binary.sources.end());
  Emulator& emulator = session().emulator();
  std::vector<std::string> undefined;
  try {
    const BuiltProgram& built = program.built.emplace(emulator.build(program.whole));
    program.log = built.log;
    undefined = session().host().undefined_functions_of(built.handle);
  } catch (const CompileError& error) {
    program.log = error.log();
    refuse_build(program.log, status_of_failure);
  } catch (const InputError& error) {
    program.log = fmt::format("{}:{}: error: {}\n", error.where().file, error.where().line, error.what());
    refuse_build(program.log, status_of_failure);
  }
  if (binary.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    program.unload();
  } else if (!undefined.empty()) {
    program.unload();
    program.log += fmt::format("error: no definition of {}\n", listed(undefined));
    refuse_build(program.log, status_of_failure);
  }
  program.binary = std::move(binary);
  program.status = CL_BUILD_SUCCESS;
}

void build(cl_program id, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
           void* user_data) {
  const auto program = find<ProgramObject>(id);
  const Request request(count, devices, options, notify, user_data);
  require(program->text || !program->binary.sources.empty(), CL_INVALID_OPERATION,
          "the program has neither a source nor a binary");
  request.start(program);
  std::vector<ProgramSource> sources = program->binary.sources;
  if (program->text) sources = {source_of(*program, {}, CL_INVALID_BUILD_OPTIONS)};
  translate(*program, {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, std::move(sources)}, CL_BUILD_PROGRAM_FAILURE);
}

void compile(cl_program id, cl_uint count, const cl_device_id* devices, const char* options,
             cl_uint header_count, const cl_program* header_ids, const char** header_names, Notify notify,
             void* user_data) {
  const auto program = find<ProgramObject>(id);
  const Request request(count, devices, options, notify, user_data);
  require_list(static_cast<const void*>(header_ids), header_count, "headers");
  require_list(static_cast<const void*>(header_names), header_count, "header names");
  require(program->text.has_value(), CL_INVALID_OPERATION, "the program has no source");
  Headers headers;
  for (cl_uint i = 0; i < header_count; ++i) {
    require(header_names[i] != nullptr, CL_INVALID_VALUE, "the name of header {} is null", i);
    headers.try_emplace((std::filesystem::path(kHeaderFolder) / header_names[i]).lexically_normal(),
                        find<ProgramObject>(header_ids[i])->text.value_or(""));
  }
  request.start(program);
  translate(
      *program,
      {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {source_of(*program, headers, CL_INVALID_COMPILER_OPTIONS)}},
      CL_COMPILE_PROGRAM_FAILURE);
}

cl_program_binary_type type_linked_by(const std::string& options) {
  // The others only allow what the emulator need not do.
  const std::vector<std::string> valid{"-create-library",
                                       "-enable-link-options",
                                       "-cl-denorms-are-zero",
                                       "-cl-no-signed-zeros",
                                       "-cl-unsafe-math-optimizations",
                                       "-cl-finite-math-only",
                                       "-cl-fast-relaxed-math",
                                       "-cl-no-subgroup-ifp"};
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  for (const std::string& word : split(options, ' ')) {
    if (!word.empty() && std::ranges::count(valid, word) == 0)
      throw Refusal(CL_INVALID_LINKER_OPTIONS, unknown_name("linker option", word, valid));
    if (word == valid.front()) type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  }
  return type;
}

/// A link that fails still gives a program, which has the log.
cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint part_count, const cl_program* parts, Notify notify, void* user_data, cl_int* status) {
  cl_program id = nullptr;
  const cl_int outcome = serve("clLinkProgram", [&] {
    const auto program = make_in<ProgramObject>(find<Context>(context));
    const Request request(count, devices, options, notify, user_data);
    require(part_count != 0 && parts != nullptr, CL_INVALID_VALUE, "no program is given");
    ProgramBinary binary{type_linked_by(request.options)};
    for (cl_uint i = 0; i < part_count; ++i) {
      const ProgramBinary& part = find<ProgramObject>(parts[i])->binary;
      require(
          part.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || part.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
          CL_INVALID_OPERATION, "program {} is neither a compiled object nor a library", i);
      std::ranges::copy(part.sources, std::back_inserter(binary.sources));
    }
    id = publish(program);
    request.start(program);
    translate(*program, std::move(binary), CL_LINK_PROGRAM_FAILURE);
  });
  if (status != nullptr) *status = outcome;
  return id;
}

}  // namespace

void serve_builds(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clBuildProgram, build);
  KERNSCOPE_SERVE(clCompileProgram, compile);
  table.clLinkProgram = link;
}

}  // namespace kernscope::core::exec::opencl
