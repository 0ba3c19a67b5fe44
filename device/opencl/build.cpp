#include "device/opencl/build.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "model/source/build_options.hpp"
#include "model/support/files.hpp"
#include "model/support/folders.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::device::opencl {
namespace {

/// The options as a driver takes them. Drivers disagree about quotes, so macros are defined in the source,
/// and include folders, whose names may have spaces, are named by open descriptors.
struct DriverInput {
  explicit DriverInput(const ProgramSource& source) : root(source.root) {
    include(source.path.parent_path() / ".");
    for (const std::string& option : opencl_build_options(source)) {
      const std::string value = option.substr(2);
      const std::size_t equals = value.find('=');
      if (option.starts_with("-I")) {
        include(value);
      } else if (option.starts_with("-D")) {
        text += fmt::format("#define {} {}\n", value.substr(0, equals),
                            equals == std::string::npos ? "1" : value.substr(equals + 1));
      } else if (option.starts_with("-U")) {
        text += fmt::format("#undef {}\n", value);
      } else if (option.starts_with("-cl-") || option == "-w" || option == "-Werror") {
        options += " " + option;
      }
    }
    text += fmt::format("#line 1 {:?}\n{}", source.path.string(), source.text);
  }

  void include(const std::filesystem::path& folder) {
    std::string name = std::filesystem::absolute(folder).string();
    if (std::error_code ignored; !root.empty()) {
      name = below(root, name);
      std::filesystem::create_directories(name, ignored);  // An #include may climb out of it with "..".
    }
    if (name.find_first_of(" \t\"'\\") != std::string::npos) {
      folders.emplace_back(::open(name.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
      name = fmt::format("/proc/{}/fd/{}", ::getpid(), folders.back().get());
    }
    options += " -I " + name;
  }

  std::filesystem::path root;
  std::string text;
  std::string options = "-cl-kernel-arg-info";
  std::vector<Descriptor> folders;
};

struct Builder {
  /// An executable, or with `is_part` an object to link.
  [[nodiscard]] Program compile(const ProgramSource& source, bool is_part) const {
    const DriverInput input(source);
    const char* text = input.text.c_str();
    const char* options = input.options.c_str();
    Program program(
        create("clCreateProgramWithSource", clCreateProgramWithSource, context, 1, &text, nullptr));
    const cl_int status =
        is_part ? clCompileProgram(program.get(), 1, &device, options, 0, nullptr, nullptr, nullptr, nullptr)
                : clBuildProgram(program.get(), 1, &device, options, nullptr, nullptr);
    conclude(program, status, source);
    return program;
  }

  [[nodiscard]] Program link(const ProgramSource& source) const {
    std::vector<Program> parts;
    parts.push_back(compile(source, true));
    for (const ProgramSource& other : source.linked) parts.push_back(compile(other, true));
    const auto handles = mapped(parts, &Program::get);
    cl_int status = CL_SUCCESS;
    const auto link_with = [&](const char* options) {
      return Program(clLinkProgram(context, 1, &device, options, handles.size(), handles.data(), nullptr,
                                   nullptr, &status));
    };
    // It is no linker option, but PoCL forgets the parameters without it.
    Program program = link_with("-cl-kernel-arg-info");
    if (status != CL_SUCCESS) program = link_with("");
    conclude(program, status, source);
    return program;
  }

  void conclude(const Program& program, cl_int status, const ProgramSource& source) const {
    const std::string text =
        program ? query_text(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG) : "";
    if (!trimmed(text).empty()) log += fmt::format("{}\n", trimmed(text));
    for (const cl_int users : {CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE, CL_LINK_PROGRAM_FAILURE,
                               CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS}) {
      if (status == users) throw CompileError(source.path.string(), log);
    }
    check(status, "building the program");
  }

  cl_context context;
  cl_device_id device;
  std::string& log;
};

}  // namespace

Program build_program(cl_context context, cl_device_id device, const ProgramSource& source,
                      std::string& log) {
  const Builder builder{context, device, log};
  return source.linked.empty() ? builder.compile(source, false) : builder.link(source);
}

}  // namespace kernscope::core::device::opencl
