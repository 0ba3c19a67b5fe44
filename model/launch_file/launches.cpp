#include <fmt/format.h>

#include <algorithm>

#include "model/launch_file/tables.hpp"
#include "model/plan/struct_layout.hpp"
#include "model/support/language.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::launch_file {
namespace {

using ArgumentValue = decltype(PlannedArgument::value);

constexpr std::size_t kPointerBytes = 8;

std::vector<Number> numbers_in(const TomlValue& value) {
  if (!value.is_list()) return {value.number()};
  return mapped(value.list(), &TomlValue::number);
}

ImageChoices image_choices_in(const TomlValue& table) {
  ImageChoices choices;
  if (const auto normalized = table.find("normalized")) choices.normalized = normalized->boolean();
  if (const auto order = table.find("order")) {
    const std::vector<std::string>& names = channel_order_names();
    const auto found = std::ranges::find(names, lower_case(order->text()));
    if (found == names.end()) order->fail(unknown_name("channel order", order->text(), names));
    choices.order = static_cast<ChannelOrder>(found - names.begin());
  }
  return choices;
}

Sampler read_sampler(const TomlValue& list) {
  const auto words = mapped(list.list(), [](const TomlValue& word) { return lower_case(word.text()); });
  return blame(list.where(), [&] { return Sampler::from_words(words); });
}

BufferReference read_reference(const TomlValue& table, const LaunchPlan& plan) {
  const TomlValue name = table.require("buffer", "buffer = \"x\"");
  const PlannedBuffer& buffer = buffer_named(name.text(), name, plan);
  const auto offset = table.find("offset");
  if (offset && offset->count() > buffer.type.bytes()) {
    offset->fail(fmt::format("offset {} lies past the end of '{}', which has {}", offset->count(),
                             buffer.name, counted(buffer.type.bytes(), "byte")));
  }
  const auto width = table.find("width");
  if (width && language_of(plan.source.path) != Language::AmdIl)
    width->fail("'width' is for the resources of AMD IL, whose rows may be padded");
  return {buffer.name, offset ? offset->count() : 0, width ? std::optional(width->count()) : std::nullopt,
          image_choices_in(table)};
}

StructBytes read_struct(const TomlValue& table, const TomlValue& hex, const LaunchPlan& plan) {
  table.allow_only({"bytes", "pointers"});
  StructBytes value{.bytes = blame(hex.where(), [&] { return parse_hex(hex.text()); })};
  const auto pointers = table.find("pointers");
  if (!pointers) return value;
  for (const TomlValue& pointer : pointers->list()) {
    pointer.allow_only({"at", "buffer", "offset"});
    const TomlValue at = pointer.require("at", "at = 8");
    if (value.bytes.size() < kPointerBytes || at.count() > value.bytes.size() - kPointerBytes) {
      at.fail(fmt::format("a pointer of {} bytes at {} does not fit in the struct's {}", kPointerBytes,
                          at.count(), counted(value.bytes.size(), "byte")));
    }
    value.pointers.push_back({at.count(), read_reference(pointer, plan)});
  }
  return value;
}

ArgumentValue read_argument(const TomlValue& value, const LaunchPlan& plan);

StructLayout read_fields(const TomlValue& table, const TomlValue& fields, const LaunchPlan& plan) {
  table.allow_only({"fields"});
  StructLayout layout(api_of(plan.source.path));
  for (const TomlValue& field : fields.list()) {
    if (const auto inner = field.is_table() ? field.find("fields") : std::nullopt) {
      layout.add_struct(read_fields(field, *inner, plan));
      continue;
    }
    const ArgumentValue value = read_argument(field, plan);
    const auto* numbers = std::get_if<Numbers>(&value);
    const auto* target = std::get_if<BufferReference>(&value);
    if (numbers != nullptr && numbers->type) {
      blame(field.where(), [&, type = *numbers->type] { layout.add_numbers(type, numbers->values); });
    } else if (target != nullptr && target->image == ImageChoices{}) {
      layout.add_pointer(*target);
    } else if (std::holds_alternative<NullPointer>(value)) {
      layout.add_pointer(std::nullopt);
    } else {
      field.fail(
          "a field is a typed value such as { float = 1.5 }, a buffer, { null = true } or { fields = [...] "
          "}");
    }
  }
  return layout;
}

ArgumentValue read_argument_table(const TomlValue& table, const LaunchPlan& plan) {
  if (const auto fields = table.find("fields")) return read_fields(table, *fields, plan).value();
  if (const auto hex = table.find("bytes")) return read_struct(table, *hex, plan);
  if (table.find("buffer")) {
    table.allow_only({"buffer", "offset", "width", "order", "normalized"});
    return read_reference(table, plan);
  }
  const std::vector<TomlValue> entries = table.entries();
  constexpr std::string_view kForms =
      "an argument table is { local = BYTES }, { null = true }, { buffer = \"x\", offset = BYTES }, "
      "{ fields = [...] }, { bytes = \"HEX\" }, { sampler = [...] } or a typed value such as { float = 1.5 }";
  if (entries.size() != 1) table.fail(std::string(kForms));
  const TomlValue& entry = entries.front();
  if (entry.key() == "local") {
    if (api_of(plan.source.path) == Api::Cuda) {
      entry.fail(
          "a CUDA kernel has no local arguments; give its launch dynamic shared memory with shared = BYTES");
    }
    if (entry.count() == 0 || entry.count() > kMaxBufferBytes) {
      entry.fail(fmt::format("'local' is a size in bytes, from 1 to {}", kMaxBufferBytes));
    }
    return LocalArgument{entry.count()};
  }
  if (entry.key() == "sampler") return read_sampler(entry);
  if (entry.key() == "null") {
    if (!entry.boolean()) entry.fail("write { null = true }, or pass a buffer's name");
    return NullPointer{};
  }
  std::optional<ElementType> type;
  try {
    type = parse_element_type(entry.key());
  } catch (const InputError& error) {
    table.fail(fmt::format("{}; {}", error.what(), kForms));
  }
  return Numbers{numbers_in(entry), type};
}

ArgumentValue read_argument(const TomlValue& value, const LaunchPlan& plan) {
  if (value.is_text()) return BufferReference{buffer_named(value.text(), value, plan).name};
  if (value.is_table()) return read_argument_table(value, plan);
  return Numbers{numbers_in(value)};
}

Geometry geometry_in(const TomlValue& table) {
  const auto counts = [](const std::optional<TomlValue>& value) {
    return value ? value->counts() : std::vector<std::uint64_t>();
  };
  const GeometryLists lists{.global = counts(table.find("global")),
                            .grid = counts(table.find("grid")),
                            .local = counts(table.at_most_one_of({"local", "block"})),
                            .offset = counts(table.find("offset"))};
  return blame(table.where(), [&] { return make_geometry(lists); });
}

std::uint64_t shared_bytes_in(const TomlValue& table, Api api) {
  const auto shared = table.find("shared");
  if (!shared || shared->count() == 0) return 0;
  if (api == Api::OpenCL) {
    shared->fail(
        "'shared' is CUDA's dynamic shared memory; an OpenCL kernel takes an argument { local = BYTES }");
  }
  if (shared->count() > kMaxBufferBytes)
    shared->fail(fmt::format("'shared' is a size in bytes, up to {}", kMaxBufferBytes));
  return shared->count();
}

/// Its kernels and their sizes come with the translation.
PlannedLaunch translated_launch_in(const TomlValue& table, Language language) {
  const bool is_il = language == Language::AmdIl;
  for (const char* key : {"kernel", "global", "grid", "local", "block", "offset", "shared"}) {
    if (const auto misplaced = table.find(key)) {
      misplaced->fail(fmt::format(
          fmt::runtime(is_il
                           ? "an IL launch has no '{}': its file is one kernel, which runs over the 'domain'"
                           : "a stencil's launch has no '{}': its kernels and sizes follow from its file and "
                             "its grids"),
          key));
    }
  }
  table.allow_only(is_il ? std::vector<std::string>{"domain", "repeat", "args"}
                         : std::vector<std::string>{"repeat", "args"});
  const auto domain = table.find("domain");
  return {.where = table.where(),
          .kernel_where = domain ? domain->where() : table.where(),
          .arguments_where = table.where(),
          .domain = domain ? domain->counts() : std::vector<std::uint64_t>()};
}

PlannedLaunch kernel_launch_in(const TomlValue& table, Api api) {
  table.allow_only({"kernel", "global", "grid", "local", "block", "offset", "shared", "repeat", "args"});
  const TomlValue kernel = table.require("kernel", "kernel = \"saxpy\"");
  if (kernel.text().empty()) kernel.fail("'kernel' is empty; give the name of a kernel in the source");
  PlannedLaunch launch{.where = table.where(),
                       .kernel = kernel.text(),
                       .kernel_where = kernel.where(),
                       .geometry = geometry_in(table),
                       .arguments_where = table.where()};
  launch.shared_bytes = shared_bytes_in(table, api);
  if (const auto offset = table.find("offset");
      offset && api == Api::Cuda && launch.geometry.offset != Size3{}) {
    offset->fail("'offset' is OpenCL's global offset; a CUDA grid always starts at 0");
  }
  return launch;
}

}  // namespace

PlannedLaunch read_launch(const TomlValue& table, const LaunchPlan& plan) {
  const std::filesystem::path& source = plan.source.path;
  PlannedLaunch launch = is_translated(source) ? translated_launch_in(table, language_of(source))
                                               : kernel_launch_in(table, api_of(source));
  if (const auto repeat = table.find("repeat")) {
    launch.repeat = repeat->count();
    if (launch.repeat == 0) repeat->fail("'repeat' must be at least 1");
  }
  if (const auto args = table.find("args")) {
    launch.arguments_where = args->where();
    for (const TomlValue& value : args->is_table() ? args->entries() : args->list()) {
      launch.arguments.push_back(
          {args->is_table() ? value.key() : "", value.where(), read_argument(value, plan)});
    }
  }
  return launch;
}

}  // namespace kernscope::core::launch_file
