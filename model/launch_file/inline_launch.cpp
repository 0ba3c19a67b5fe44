#include "model/launch_file/inline_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/languages/translate.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/plan/struct_layout.hpp"

namespace kernscope::core {
namespace {

constexpr std::string_view kForms =
    "a value is a number, numbers with commas, FILE.npy, FILE.png, TYPE[SHAPE], TYPE[SHAPE]:CONTENTS, "
    "local:BYTES, struct:FIELDS, bytes:HEX, sampler:SETTINGS or null";

/// "fill=0", "iota", "iota=1", "random", "random=SEED" or "file=PATH".
Contents parse_contents(const std::string& text, const ArrayType& type, std::uint64_t default_seed) {
  const std::size_t equals = text.find('=');
  const std::string key = text.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : text.substr(equals + 1);
  if (key == "file") return read_array(value, type.element, type.shape).data;
  if (key != "fill" && key != "iota" && key != "random")
    throw InputError(unknown_name("contents", key, {"fill", "iota", "random", "file"}));
  if (value.empty() && key != "fill")
    return key == "iota" ? Contents(Iota{}) : Contents(Random{.seed = default_seed});
  const auto number = parse_number(value);
  if (!number) throw InputError(fmt::format("'{0}' needs a number, as in {0}=1", key));
  if (key == "random") {
    std::uint64_t seed = 0;
    store_number(Scalar::U64, *number, reinterpret_cast<std::byte*>(&seed));
    return Random{.seed = seed};
  }
  return key == "fill" ? Contents(Fill{*number}) : Contents(Iota{*number});
}

PlannedBuffer parse_buffer(const std::string& name, const std::string& value, std::uint64_t default_seed) {
  PlannedBuffer buffer;
  buffer.name = name;
  const std::size_t open = value.find('[');
  const std::size_t close = value.find(']', open);
  const bool declared = close != std::string::npos && (close + 1 == value.size() || value[close + 1] == ':');
  if (!declared) {
    if (!std::filesystem::path(value).has_extension()) throw InputError(std::string(kForms));
    Array array = read_array(value, std::nullopt, std::nullopt);
    buffer.type = std::move(array.type);
    buffer.contents = std::move(array.data);
    return buffer;
  }
  buffer.type = {parse_element_type(value.substr(0, open)),
                 parse_sizes("a shape", value.substr(open + 1, close - open - 1))};
  if (buffer.type.shape.empty() || buffer.type.bytes() == 0) throw InputError("a buffer cannot be empty");
  if (close + 1 < value.size()) {
    buffer.contents = parse_contents(value.substr(close + 2), buffer.type, default_seed);
    validate(*buffer.contents, buffer.type.element.scalar);
  }
  return buffer;
}

/// "float=0.5,int2=1,2": a comma ends a field only if a type follows it.
StructBytes parse_fields(const std::string& text, Api api) {
  std::vector<std::pair<ElementType, std::vector<Number>>> fields;
  for (const std::string& part : split(text, ',')) {
    const std::size_t equals = part.find('=');
    if (equals != std::string::npos)
      fields.push_back({parse_element_type(trimmed(part.substr(0, equals))), {}});
    const auto number = parse_number(trimmed(std::string_view(part).substr(equals + 1)));
    if (!number || fields.empty())
      throw InputError(fmt::format("'{}' is not a field; write a struct as struct:float=0.5,int2=1,2", part));
    fields.back().second.push_back(*number);
  }
  StructLayout layout(api);
  for (const auto& [type, numbers] : fields) layout.add_numbers(type, numbers);
  return layout.value();
}

void add_argument(const std::string& text, LaunchPlan& plan) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) throw InputError("write it as NAME=VALUE");
  PlannedArgument argument{.name = text.substr(0, equals)};
  const std::string value = text.substr(equals + 1);
  const std::string after_colon = value.substr(value.find(':') + 1);
  std::vector<PlannedArgument>& arguments = plan.launches.front().arguments;
  if (find_named(arguments, argument.name) != nullptr) throw InputError("that argument is given twice");
  if (auto numbers = parse_numbers(value)) {
    argument.value = Numbers{*std::move(numbers)};
  } else if (value == "null") {
    argument.value = NullPointer{};
  } else if (value.starts_with("struct:")) {
    argument.value = parse_fields(after_colon, api_of(plan.source.path));
  } else if (value.starts_with("bytes:")) {
    argument.value = StructBytes{.bytes = parse_hex(after_colon)};
  } else if (value.starts_with("sampler:")) {
    argument.value = Sampler::from_words(split(after_colon, ','));
  } else if (value.starts_with("local:")) {
    if (api_of(plan.source.path) == Api::Cuda) {
      throw InputError(
          "a CUDA kernel has no local arguments; give it dynamic shared memory with --shared BYTES");
    }
    const auto bytes = parse_sizes("local", after_colon);
    if (bytes.size() != 1 || bytes.front() == 0 || bytes.front() > kMaxBufferBytes)
      throw InputError("local needs one size in bytes");
    argument.value = LocalArgument{bytes.front()};
  } else {
    check_buffer_name(argument.name);
    plan.buffers.push_back(parse_buffer(argument.name, value, arguments.size() + 1));
    argument.value = BufferReference{argument.name};
  }
  arguments.push_back(std::move(argument));
}

std::uint64_t parse_shared(const std::string& text, Api api) {
  const std::vector<std::uint64_t> bytes = parse_sizes("--shared", text);
  if (bytes.empty()) return 0;
  if (bytes.size() != 1 || bytes.front() > kMaxBufferBytes)
    throw InputError("--shared needs one size in bytes");
  if (api == Api::OpenCL && bytes.front() != 0) {
    throw InputError(
        "--shared is CUDA's dynamic shared memory; an OpenCL kernel takes --arg NAME=local:BYTES");
  }
  return bytes.front();
}

PlannedLaunch translated_launch(const std::filesystem::path& source, const InlineLaunch& launch) {
  if (!(launch.kernel + launch.global + launch.grid + launch.local + launch.offset + launch.shared).empty())
    throw InputError(
        fmt::format("{} takes no kernel name and no sizes, only an --arg for each buffer", source.string()));
  return {.domain = parse_sizes("--domain", launch.domain)};
}

PlannedLaunch kernel_launch(const std::filesystem::path& source, const InlineLaunch& launch) {
  const Api api = api_of(source);
  if (launch.global.empty() && launch.grid.empty()) {
    throw InputError(
        fmt::format("{0} is a kernel, so it needs {1} and an --arg for each parameter; or write a "
                    "launch file with 'kernscope init {0}'",
                    source.string(), api == Api::Cuda ? "--grid, --block" : "--global"));
  }
  const GeometryLists lists{.global = parse_sizes("--global", launch.global),
                            .grid = parse_sizes("--grid", launch.grid),
                            .local = parse_sizes(api == Api::Cuda ? "--block" : "--local", launch.local),
                            .offset = parse_sizes("--offset", launch.offset)};
  PlannedLaunch planned{.kernel = launch.kernel,
                        .geometry = make_geometry(lists),
                        .shared_bytes = parse_shared(launch.shared, api)};
  if (api == Api::Cuda && planned.geometry.offset != Size3{}) {
    throw InputError("--offset is OpenCL's global offset; a CUDA grid always starts at 0");
  }
  return planned;
}

}  // namespace

std::optional<std::vector<Number>> parse_numbers(std::string_view text) {
  std::vector<Number> numbers;
  for (const std::string& part : split(text, ',')) {
    const auto number = parse_number(trimmed(part));
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<std::uint64_t> parse_sizes(std::string_view what, const std::string& text) {
  std::vector<std::uint64_t> sizes;
  if (text.empty()) return sizes;
  std::string with_commas = text;
  std::ranges::replace(with_commas, 'x', ',');
  for (const Number& number : parse_numbers(with_commas).value_or(std::vector<Number>{-1.0})) {
    const Integer size = to_integer(number).value_or(-1);
    if (size < 0 || size > INT64_MAX) {
      throw InputError(fmt::format("{} needs whole numbers, such as 64 or 16,16, not '{}'", what, text));
    }
    sizes.push_back(static_cast<std::uint64_t>(size));
  }
  return sizes;
}

LaunchPlan make_plan(const std::filesystem::path& source, const InlineLaunch& launch) {
  LaunchPlan plan{.file = source, .source = read_source(source, launch.options, {})};
  if (!launch.domain.empty() && language_of(source) != Language::AmdIl)
    throw InputError("--domain is for AMD IL");
  plan.launches.push_back(is_translated(source) ? translated_launch(source, launch)
                                                : kernel_launch(source, launch));
  if (!launch.kernel.empty()) plan.source.kernels = {launch.kernel};
  for (const std::string& argument : launch.arguments) {
    try {
      add_argument(argument, plan);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--arg {}: {}", argument, error.what()));
    }
  }
  return translated(std::move(plan));
}

}  // namespace kernscope::core
