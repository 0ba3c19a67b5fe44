#include <fmt/format.h>

#include <algorithm>

#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/tables.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::launch_file {
namespace {

constexpr std::size_t kMaxAxes = 32;

std::vector<std::string> content_keys_and(std::vector<std::string> others) {
  others.insert(others.end(), {"fill", "iota", "values", "file", "random"});
  return others;
}

std::optional<ElementType> element_in(const TomlValue& table) {
  const auto type = table.find("type");
  if (!type) return std::nullopt;
  return blame(type->where(), [&] { return parse_element_type(type->text()); });
}

std::optional<Shape> shape_in(const TomlValue& table) {
  const auto value = table.find("shape");
  if (!value) return std::nullopt;
  Shape shape = value->counts();
  if (shape.size() > kMaxAxes) value->fail(fmt::format("a shape has at most {} axes", kMaxAxes));
  if (std::ranges::count(shape, 0) != 0)
    value->fail("a buffer cannot be empty; make every extent at least 1");
  return shape;
}

Array file_in(const TomlValue& file, const std::optional<ElementType>& element,
              const std::optional<Shape>& shape, const LaunchPlan& plan) {
  return blame(file.where(),
               [&] { return read_array(plan.file.parent_path() / file.text(), element, shape); });
}

Bytes read_values(const TomlValue& list, const ArrayType& type) {
  const std::vector<TomlValue> values = list.list();
  const bool unpadded = type.element.width == 3 && values.size() == type.components() / 4 * 3;
  if (values.size() != type.components() && !unpadded) {
    list.fail(fmt::format("'values' has {}, but {} of shape [{}] needs {} in one flat list",
                          counted(values.size(), "number"), type.element.name(), fmt::join(type.shape, ", "),
                          type.components()));
  }
  Bytes bytes(type.bytes());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::byte* to = &bytes[(unpadded ? i + i / 3 : i) * size_of(type.element.scalar)];
    blame(values[i].where(), [&] { store_number(type.element.scalar, values[i].number(), to); });
  }
  return bytes;
}

Random read_random(const TomlValue& table) {
  table.allow_only({"seed", "low", "high"});
  Random random;
  if (const auto seed = table.find("seed")) random.seed = seed->count();
  if (const auto low = table.find("low")) random.low = low->number();
  if (const auto high = table.find("high")) random.high = high->number();
  return random;
}

Contents read_contents(const TomlValue& value, const ArrayType& type, const LaunchPlan& plan) {
  if (value.key() == "values") return read_values(value, type);
  if (value.key() == "file") return file_in(value, type.element, type.shape, plan).data;
  Contents contents;
  if (value.key() == "fill") contents = Fill{value.number()};
  if (value.key() == "iota") contents = Iota{value.number()};
  if (value.key() == "random") contents = read_random(value);
  blame(value.where(), [&] { validate(contents, type.element.scalar); });
  return contents;
}

BufferAccess access_in(const TomlValue& table) {
  const auto access = table.find("access");
  if (!access || access->text() == "read-write") return BufferAccess::ReadWrite;
  if (access->text() == "read-only") return BufferAccess::ReadOnly;
  if (access->text() == "write-only") return BufferAccess::WriteOnly;
  access->fail(unknown_name("access", access->text(), {"read-only", "write-only", "read-write"}));
}

double bound_in(const TomlValue& table, std::string_view key) {
  const auto value = table.find(key);
  if (!value) return 0;
  const double bound = to_double(value->number());
  if (!(bound >= 0)) value->fail(fmt::format("'{}' is a tolerance, so it must be 0 or more", key));
  return bound;
}

Tolerance tolerance_in(const TomlValue& table) {
  Tolerance tolerance{.abs = bound_in(table, "abs"), .rel = bound_in(table, "rel")};
  if (const auto ulp = table.find("ulp")) tolerance.ulp = ulp->count();
  if (const auto bits = table.find("bits"); bits && bits->boolean()) {
    if (tolerance.abs > 0 || tolerance.rel > 0 || tolerance.ulp > 0) {
      bits->fail("'bits' demands identical bits, so it excludes abs, rel and ulp");
    }
    tolerance.bits = true;
  }
  return tolerance;
}

}  // namespace

const PlannedBuffer& buffer_named(const std::string& name, const TomlValue& place, const LaunchPlan& plan) {
  const PlannedBuffer* buffer = find_named(plan.buffers, name);
  if (buffer == nullptr) place.fail(unknown_name("buffer", name, names_of(plan.buffers)));
  return *buffer;
}

PlannedBuffer read_buffer(const TomlValue& table, const LaunchPlan& plan) {
  table.allow_only(content_keys_and({"type", "shape", "access", "tolerance", "written"}));
  PlannedBuffer buffer;
  buffer.name = table.key();
  buffer.where = table.where();
  buffer.access = access_in(table);
  if (const auto tolerance = table.find("tolerance")) {
    if (!tolerance->is_table())
      tolerance->fail("'tolerance' is a table, such as { rel = 1e-4 } or { ulp = 4 }");
    tolerance->allow_only({"abs", "rel", "ulp", "bits"});
    buffer.tolerance = tolerance_in(*tolerance);
  }
  blame(table.where(), [&] { check_buffer_name(buffer.name); });
  if (find_named(plan.buffers, buffer.name) != nullptr) {
    table.fail(fmt::format("'{}' names both a buffer and a variable; rename the buffer", buffer.name));
  }
  const auto element = element_in(table);
  auto shape = shape_in(table);
  const auto contents = table.at_most_one_of(content_keys_and({}));
  if (contents && contents->key() == "file") {
    Array array = file_in(*contents, element, shape, plan);
    buffer.type = std::move(array.type);
    buffer.contents = std::move(array.data);
    if (const auto written = table.find("written"))
      buffer.written = file_in(*written, ElementType{Scalar::U8}, Shape{buffer.type.bytes()}, plan).data;
    return buffer;
  }
  if (const auto written = table.find("written"))
    written->fail("'written' marks the bytes of 'file' that hold values, but this buffer has no file");
  if (!element)
    table.fail(fmt::format("buffer '{}' has no type; add, for example, type = \"float\"", buffer.name));
  if (!shape)
    table.fail(fmt::format("buffer '{}' has no shape; add, for example, shape = [1024]", buffer.name));
  buffer.type = {*element, *std::move(shape)};
  blame(table.where(), [&] { return buffer.type.bytes(); });
  if (contents) buffer.contents = read_contents(*contents, buffer.type, plan);
  return buffer;
}

Expectation read_expectation(const TomlValue& table, const LaunchPlan& plan) {
  table.allow_only(content_keys_and({"abs", "rel", "ulp", "bits"}));
  const PlannedBuffer& buffer = buffer_named(table.key(), table, plan);
  const auto contents = table.at_most_one_of(content_keys_and({}));
  if (!contents) table.fail("this expectation has no contents; add fill, iota, values, file or random");
  return {buffer.name, table.where(), read_contents(*contents, buffer.type, plan), tolerance_in(table)};
}

}  // namespace kernscope::core::launch_file
