#include "cli/run/view_options.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/output/report_text.hpp"
#include "model/support/files.hpp"
#include "model/support/output_guard.hpp"
#include "model/view/heat_map.hpp"
#include "model/view/slice_text.hpp"

namespace kernscope::core::cli {
namespace {

std::optional<ValueRange> parse_range(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::vector<std::string> ends = split(text, ':');
  const auto end = [&](std::size_t index) {
    return to_double(
        (ends.size() == 2 ? parse_number(trimmed(ends[index])) : std::nullopt).value_or(std::nan("")));
  };
  const ValueRange range{end(0), end(1)};
  if (!std::isfinite(range.low) || !std::isfinite(range.high) || range.low >= range.high)
    throw InputError(
        fmt::format("--range needs LOW:HIGH with LOW below HIGH, such as --range=-1:1, not '{}'", text));
  return range;
}

std::pair<std::string, std::string> name_and_subscripts(const ViewOptions& options) {
  return split_subscripts(fmt::format("{}", fmt::join(options.words, " ")));
}

bool needs_one_buffer(const ViewOptions& options) {
  return !options.words.empty() || options.whole || options.heat ||
         !(options.element + options.shape + options.png_file + options.csv_file).empty();
}

}  // namespace

std::string ViewOptions::buffer_name() const { return name_and_subscripts(*this).first; }

void ViewOptions::check(const std::vector<std::string>& names) const {
  const std::string name = buffer_name();
  if (names.empty()) throw InputError("there is no buffer to show");
  if (!name.empty() && std::ranges::count(names, name) == 0)
    throw InputError(unknown_name("buffer", name, names));
  if (name.empty() && names.size() > 1 && needs_one_buffer(*this))
    throw InputError(fmt::format("name one of the buffers: {}", listed(names)));
  if (!element.empty()) parse_element_type(element);
  parse_range(range);
}

std::string ViewOptions::render(const StoredBuffers& buffers, bool colour) const {
  check(buffers.names);
  auto [name, subscripts] = name_and_subscripts(*this);
  if (name.empty() && buffers.names.size() > 1) {
    std::vector<std::string> summaries;
    for (const std::string& each : buffers.names) {
      const BufferContents contents = buffers.read(each);
      summaries.push_back(summary_text(each, ArraySlice(contents)));
    }
    return fmt::format("{}", fmt::join(summaries, "\n"));
  }
  if (name.empty()) name = buffers.names.front();
  const BufferContents contents = buffers.read(name);
  ArraySlice slice(contents);
  if (!element.empty()) slice.reinterpret(parse_element_type(element));
  if (!shape.empty()) slice.reshape(shape);
  slice.select(subscripts);

  check_output(png_file, ".png");
  check_output(csv_file, ".csv");
  if (!png_file.empty()) write_atomically(png_file, {heat_map_png({slice, parse_range(range)}, scale)});
  if (csv_file == "-") return csv_text(slice);
  if (!csv_file.empty()) write_atomically(csv_file, {csv_text(slice)});
  std::string text = summary_text(name + subscripts, slice);
  if (heat) return text + heat_map_text({slice, parse_range(range)}, terminal_width(), colour);
  const bool has_saved = !png_file.empty() || !csv_file.empty();
  return only_statistics || (has_saved && !whole) ? text : text + values_text(slice, whole);
}

void ViewOptions::show(const StoredBuffers& buffers) const {
  fmt::print("{}", render(buffers, has_colour(STDOUT_FILENO)));
}

}  // namespace kernscope::core::cli
