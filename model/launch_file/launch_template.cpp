#include "model/launch_file/launch_template.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/launch_guess.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/toml/toml_text.hpp"

namespace kernscope::core {
namespace {

std::uint64_t element_bytes(const Parameter& parameter) { return std::max<std::uint64_t>(parameter.size, 1); }

bool is_struct(const Parameter& parameter) {
  return parameter.kind == ParameterKind::Value && !parameter.type && !parameter.is_untyped;
}

bool is_input(const Parameter& parameter) {
  return parameter.type && (parameter.points_to_const || parameter.kind == ParameterKind::ConstantPointer);
}

/// One element or pixel for each work-item.
ArrayType buffer_type(const Parameter& parameter, Api api, const LaunchGuess& guess) {
  if (parameter.kind == ParameterKind::Image) {
    const ImageKind kind = image_kind(parameter.type_name).value_or(ImageKind::Plane);
    return {{Scalar::F32, 4}, array_type_of({.extent = guess.global}, kind).shape};
  }
  ArrayType type{{Scalar::F32}, guess.shape()};
  if (parameter.is_untyped) return type;
  type.element = parameter.type.value_or(ElementType{Scalar::U8});
  if (!parameter.type) type.shape.push_back(element_bytes(parameter));
  if (type.element.width == 3 && api == Api::Cuda) type.shape.push_back(std::exchange(type.element.width, 1));
  return type;
}

std::string buffer_table(const Parameter& parameter, Api api, const LaunchGuess& guess, std::size_t seed) {
  std::string about = declaration_of(parameter, api);
  std::string_view about_shape;
  std::string contents =
      "fill = 0  # remove this from an output, so that reading it before writing it is reported\n";
  if (parameter.kind == ParameterKind::Image) {
    about_shape = "  # in pixels; the width comes last";
    contents = parameter.is_write_only ? "" : fmt::format("random = {{ seed = {} }}\n", seed);
  } else if (parameter.is_untyped) {
    about = "a guess: PTX does not tell a pointer from a number, nor what it points to";
  } else if (!parameter.type) {
    about_shape = "  # one row of bytes for each element";
  } else if (is_input(parameter)) {
    contents = fmt::format("random = {{ seed = {} }}  # or fill, iota, values, file = \"x.npy\"\n", seed);
  }
  const ArrayType type = buffer_type(parameter, api, guess);
  return fmt::format("\n[buffers.{}]  # {}\ntype = \"{}\"\nshape = [{}]{}\n{}", toml_key(parameter.name),
                     about, type.element.name(), fmt::join(type.shape, ", "), about_shape, contents);
}

/// With commas between a vector's.
std::string numbers_for(const Parameter& parameter, const LaunchGuess& guess) {
  if (!parameter.type) return "1";
  const auto [scalar, width] = *parameter.type;
  if (width == 1 && !is_float(scalar) && size_of(scalar) >= 4)
    return std::to_string(guess.value_for(parameter.name));
  return fmt::format("{}", fmt::join(std::vector<std::string>(width, is_float(scalar) ? "1.0" : "1"), ", "));
}

std::string placeholder(const Parameter& parameter, const LaunchGuess& guess) {
  if (parameter.kind == ParameterKind::LocalPointer)
    return fmt::format("{{ local = {} }}", volume(guess.local) * element_bytes(parameter));
  if (parameter.kind == ParameterKind::Sampler) return R"({ sampler = ["clamp-to-edge", "nearest"] })";
  if (takes_buffer(parameter) || parameter.kind == ParameterKind::Image) return toml_string(parameter.name);
  if (is_struct(parameter)) return fmt::format("{{ bytes = \"{}\" }}", std::string(2 * parameter.size, '0'));
  const std::string numbers = numbers_for(parameter, guess);
  return parameter.type && parameter.type->width > 1 ? '[' + numbers + ']' : numbers;
}

std::string inline_placeholder(const Parameter& parameter, Api api, const LaunchGuess& guess) {
  if (parameter.kind == ParameterKind::LocalPointer)
    return fmt::format("local:{}", volume(guess.local) * element_bytes(parameter));
  if (parameter.kind == ParameterKind::Sampler) return "sampler:clamp-to-edge,nearest";
  if (is_struct(parameter)) return "bytes:" + std::string(2 * parameter.size, '0');
  const bool is_image = parameter.kind == ParameterKind::Image;
  if (!is_image && !takes_buffer(parameter)) return numbers_for(parameter, guess);
  const ArrayType type = buffer_type(parameter, api, guess);
  return fmt::format("{}[{}]:{}", type.element.name(), fmt::join(type.shape, ","),
                     is_image || is_input(parameter) ? "random" : "fill=0");
}

std::string size_lines(const LaunchGuess& guess, Api api) {
  const auto list = [&](const Size3& size) {
    return fmt::format("[{}]", fmt::join(size.begin(), size.begin() + guess.rank, ", "));
  };
  if (api == Api::OpenCL) {
    return fmt::format(
        "global = {}  # work-items, on one to three axes\nlocal = {}  # work-items in a group\n",
        list(guess.global), list(guess.local));
  }
  return fmt::format(
      "grid = {}  # blocks, on one to three axes\nblock = {}  # threads in a block\n"
      "shared = {}  # bytes of dynamic shared memory\n",
      list(guess.groups()), list(guess.local), guess.shared_bytes);
}

std::string options_line(const std::string& options, Language language) {
  if (!options.empty()) return fmt::format("options = {}\n", toml_string(options));
  if (language == Language::Ptx) return "";
  return fmt::format("# options = \"-D TILE=16 {}\"\n",
                     language == Language::CudaCpp ? "-G" : "-cl-std=CL3.0");
}

}  // namespace

InlineLaunch suggested_launch(const KernelSignature& kernel, const std::string& source_text) {
  const LaunchGuess guess(kernel, source_text);
  InlineLaunch launch{.kernel = kernel.name, .local = format_size(guess.local, guess.rank)};
  if (kernel.api == Api::Cuda) launch.grid = format_size(guess.groups(), guess.rank);
  if (kernel.api != Api::Cuda) launch.global = format_size(guess.global, guess.rank);
  if (guess.shared_bytes != 0) launch.shared = std::to_string(guess.shared_bytes);
  for (const Parameter& parameter : kernel.parameters)
    launch.arguments.push_back(parameter.name + '=' + inline_placeholder(parameter, kernel.api, guess));
  return launch;
}

std::string launch_template(const KernelSignature& kernel, const ProgramSource& program,
                            const std::string& source) {
  const LaunchGuess guess(kernel, program.text);
  std::string text = fmt::format(
      "# A launch of kernel '{}'. Sizes and values are placeholders: change them to suit it.\n"
      "format = {}\nsource = {}  # relative to this file\n{}",
      kernel.name, kLaunchFileFormat, toml_string(source),
      options_line(program.options, language_of(source)));
  std::string arguments;
  std::string output = "NAME";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.kind == ParameterKind::Unsupported) {
      throw InputError(kernel.where,
                       fmt::format("parameter '{}' is not supported", declaration_of(parameter, kernel.api)));
    }
    if (takes_buffer(parameter) || parameter.kind == ParameterKind::Image)
      text += buffer_table(parameter, kernel.api, guess, i + 1);
    if (parameter.kind == ParameterKind::GlobalPointer && !parameter.points_to_const)
      output = toml_key(parameter.name);
    if (is_struct(parameter))
      arguments += "# A struct may also be written as { fields = [{ float = 0.5 }, { int = 3 }] }.\n";
    arguments += fmt::format("{} = {}  # {}\n", toml_key(parameter.name), placeholder(parameter, guess),
                             declaration_of(parameter, kernel.api));
  }
  return fmt::format(
      "{}\n[[launch]]\nkernel = {}\n{}\n[launch.args]\n{}\n"
      "# To check a result after the last launch:\n# [expect.{}]\n# file = \"expected.npy\"\n# rel = 1e-5\n",
      text, toml_string(kernel.name), size_lines(guess, kernel.api), arguments, output);
}

InlineLaunch suggested_launch(const std::vector<Socket>& sockets) {
  InlineLaunch launch;
  for (const Socket& socket : sockets) {
    launch.arguments.push_back(fmt::format("{}={}[{}]{}", socket.name, socket.example.element.name(),
                                           fmt::join(socket.example.shape, ","),
                                           socket.is_read ? ":random" : ""));
  }
  return launch;
}

std::string launch_template(const std::vector<Socket>& sockets, const std::string& source) {
  std::string text = fmt::format(
      "# Types, shapes and values are placeholders: change them to suit the kernel.\n"
      "format = {}\nsource = {}  # relative to this file\n",
      kLaunchFileFormat, toml_string(source));
  std::string arguments;
  for (const Socket& socket : sockets) {
    const std::string buffer = socket.name.substr(0, socket.name.find('['));
    text += fmt::format("\n[buffers.{}]\ntype = \"{}\"\nshape = [{}]\n", buffer,
                        socket.example.element.name(), fmt::join(socket.example.shape, ", "));
    if (socket.is_read)
      text += fmt::format("random = {{ seed = {} }}  # or fill, iota, values, file = \"x.npy\"\n",
                          &socket - sockets.data() + 1);
    arguments += fmt::format("{} = {}\n", toml_key(socket.name), toml_string(buffer));
  }
  const bool has_domain = language_of(source) == Language::AmdIl;
  return fmt::format("{}\n[[launch]]\n{}\n[launch.args]\n{}", text,
                     has_domain ? "# domain = [0, 0, 64, 64]  # x, y, width and height\n" : "", arguments);
}

}  // namespace kernscope::core
