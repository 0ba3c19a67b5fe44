#include "model/launch_template.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/bind_arguments.hpp"
#include "model/language.hpp"
#include "model/launch_file.hpp"
#include "model/text.hpp"
#include "model/toml_text.hpp"

namespace kernscope {
namespace {

constexpr std::uint64_t kWorkItems = 1024;
constexpr std::uint64_t kGroupSize = 64;

std::string buffer_table(const Parameter& parameter, Api api, std::uint64_t items, std::size_t seed) {
  std::string text =
      fmt::format("\n[buffers.{}]  # {}\n", toml_key(parameter.name), declaration_of(parameter, api));
  if (parameter.type && parameter.type->width == 3 && api == Api::Cuda) {
    text += fmt::format("type = \"{}\"\nshape = [{}, 3]\n", name_of(parameter.type->scalar), items);
  } else if (parameter.type) {
    text += fmt::format("type = \"{}\"\nshape = [{}]\n", parameter.type->name(), items);
  } else {
    text += fmt::format("type = \"uchar\"\nshape = [{}, {}]  # one row of bytes for each element\n", items,
                        std::max<std::uint64_t>(parameter.size, 1));
  }
  if (parameter.type && (parameter.points_to_const || parameter.kind == ParameterKind::ConstantPointer)) {
    return text + fmt::format("random = {{ seed = {} }}  # or fill, iota, values, file = \"x.npy\"\n", seed);
  }
  return text + "fill = 0  # remove this from an output, so that reading it before writing it is reported\n";
}

/// As many pixels as work-items, all in the first row.
Shape image_shape(const Parameter& parameter, std::uint64_t items) {
  const ImageKind kind = image_kind(parameter.type_name).value_or(ImageKind::Plane);
  return array_type_of({.extent = {items, 1, 1}}, kind).shape;
}

std::string image_table(const Parameter& parameter, std::uint64_t items, std::size_t seed) {
  return fmt::format(
      "\n[buffers.{}]  # {}\ntype = \"float4\"  # a pixel\nshape = [{}]  # the width comes last\n{}",
      toml_key(parameter.name), declaration_of(parameter), fmt::join(image_shape(parameter, items), ", "),
      parameter.is_write_only ? "" : fmt::format("random = {{ seed = {} }}\n", seed));
}

/// The names that programmers give to an element count.
bool names_a_count(const std::string& name) {
  const std::string lowered = lower_case(name);
  const auto ends_name = [&](std::string_view word) { return lowered.ends_with(word); };
  return lowered == "n" || lowered.starts_with("num") ||
         std::ranges::any_of(std::array{"count", "size", "len", "length"}, ends_name);
}

std::string placeholder(const Parameter& parameter, std::uint64_t items, std::uint64_t group_size) {
  if (parameter.kind == ParameterKind::LocalPointer) {
    return fmt::format("{{ local = {} }}", group_size * std::max<std::uint64_t>(parameter.size, 1));
  }
  if (parameter.kind == ParameterKind::Sampler) return R"({ sampler = ["clamp-to-edge", "nearest"] })";
  if (takes_buffer(parameter) || parameter.kind == ParameterKind::Image) return toml_string(parameter.name);
  if (parameter.is_untyped && !parameter.type) return "1";
  if (!parameter.type) return fmt::format("{{ bytes = \"{}\" }}", std::string(2 * parameter.size, '0'));
  const Scalar scalar = parameter.type->scalar;
  const std::string one = is_float(scalar) ? "1.0" : "1";
  if (parameter.type->width > 1)
    return fmt::format("[{}]", fmt::join(std::vector(parameter.type->width, one), ", "));
  return !is_float(scalar) && size_of(scalar) >= 4 && names_a_count(parameter.name) ? std::to_string(items)
                                                                                    : one;
}

/// What a 64-bit integer of PTX most often is: a pointer, to elements of unknown type.
std::string guessed_buffer_table(const Parameter& parameter, std::uint64_t items) {
  return fmt::format(
      "\n[buffers.{}]  # a guess: PTX does not tell a pointer from a number, nor what it points to\n"
      "type = \"float\"\nshape = [{}]\nfill = 0\n",
      toml_key(parameter.name), items);
}

std::string inline_placeholder(const Parameter& parameter, std::uint64_t items, std::uint64_t group_size) {
  const std::uint64_t size = std::max<std::uint64_t>(parameter.size, 1);
  if (parameter.kind == ParameterKind::LocalPointer) return fmt::format("local:{}", group_size * size);
  if (parameter.kind == ParameterKind::Sampler) return "sampler:clamp-to-edge,nearest";
  if (parameter.kind == ParameterKind::Image)
    return fmt::format("float4[{}]:random", fmt::join(image_shape(parameter, items), ","));
  if (!takes_buffer(parameter)) {
    std::string text = placeholder(parameter, items, group_size);
    std::erase_if(text, [](char letter) { return letter == '[' || letter == ']'; });
    return text.starts_with('{') ? "" : text;
  }
  if (parameter.is_untyped) return fmt::format("float[{}]:fill=0", items);
  if (!parameter.type) return fmt::format("uchar[{},{}]:fill=0", items, size);
  const bool is_input = parameter.points_to_const || parameter.kind == ParameterKind::ConstantPointer;
  return fmt::format("{}[{}]:{}", parameter.type->name(), items, is_input ? "random" : "fill=0");
}

Size3 local_size_for(const KernelSignature& kernel) {
  return kernel.required_local_size.value_or(
      Size3{std::min(kGroupSize, kernel.max_group_size.value_or(kGroupSize)), 1, 1});
}

std::string size_lines(const Size3& global, const Size3& local, Api api) {
  std::ptrdiff_t rank = 3;
  while (rank > 1 && local.at(rank - 1) == 1) --rank;
  const auto list = [&](const Size3& size) {
    return fmt::format("[{}]", fmt::join(size.begin(), size.begin() + rank, ", "));
  };
  if (api == Api::OpenCL) {
    return fmt::format(
        "global = {}  # work-items, on one to three axes\nlocal = {}  # work-items in a group\n",
        list(global), list(local));
  }
  return fmt::format(
      "grid = {}  # blocks, on one to three axes\nblock = {}  # threads in a block\n"
      "# shared = 1024  # bytes of dynamic shared memory\n",
      list({global[0] / local[0], 1, 1}), list(local));
}

std::string options_line(const std::string& options, Language language) {
  if (!options.empty()) return fmt::format("options = {}\n", toml_string(options));
  if (language == Language::Ptx) return "";
  return fmt::format("# options = \"-D TILE=16 {}\"\n",
                     language == Language::CudaCpp ? "-G" : "-cl-std=CL3.0");
}

}  // namespace

InlineLaunch suggested_launch(const KernelSignature& kernel) {
  const Size3 local = local_size_for(kernel);
  const std::uint64_t groups = std::max<std::uint64_t>(kWorkItems / volume(local), 1);
  const unsigned rank = local[0] == volume(local) ? 1 : 3;
  InlineLaunch launch{.kernel = kernel.name, .local = format_size(local, rank)};
  if (kernel.api == Api::Cuda) launch.grid = format_size({groups, 1, 1}, rank);
  if (kernel.api != Api::Cuda) launch.global = format_size({groups * local[0], local[1], local[2]}, rank);
  for (const Parameter& parameter : kernel.parameters)
    launch.arguments.push_back(parameter.name + '=' +
                               inline_placeholder(parameter, groups * volume(local), volume(local)));
  return launch;
}

std::string launch_template(const KernelSignature& kernel, const std::string& source,
                            const std::string& options) {
  const Size3 local = local_size_for(kernel);
  Size3 global = local;
  global[0] *= std::max<std::uint64_t>(kWorkItems / volume(local), 1);

  std::string text = fmt::format(
      "# A launch of kernel '{}'. Sizes and values are placeholders: change them to suit it.\n"
      "format = {}\nsource = {}  # relative to this file\n{}",
      kernel.name, kLaunchFileFormat, toml_string(source), options_line(options, language_of(source)));
  std::string arguments;
  std::string output = "NAME";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.kind == ParameterKind::Unsupported) {
      throw InputError(kernel.where,
                       fmt::format("parameter '{}' is not supported", declaration_of(parameter, kernel.api)));
    }
    if (takes_buffer(parameter)) {
      text += parameter.is_untyped ? guessed_buffer_table(parameter, volume(global))
                                   : buffer_table(parameter, kernel.api, volume(global), i + 1);
    }
    if (parameter.kind == ParameterKind::Image) text += image_table(parameter, volume(global), i + 1);
    if (parameter.kind == ParameterKind::GlobalPointer && !parameter.points_to_const)
      output = toml_key(parameter.name);
    arguments += fmt::format("{} = {}  # {}\n", toml_key(parameter.name),
                             placeholder(parameter, volume(global), volume(local)),
                             declaration_of(parameter, kernel.api));
  }
  return fmt::format(
      "{}\n[[launch]]\nkernel = {}\n{}\n[launch.args]\n{}\n"
      "# To check a result after the last launch:\n# [expect.{}]\n# file = \"expected.npy\"\n# rel = 1e-5\n",
      text, toml_string(kernel.name), size_lines(global, local, kernel.api), arguments, output);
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

}  // namespace kernscope
