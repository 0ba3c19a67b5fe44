#include "model/recording/plan_hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "model/languages/translation/translated_from.hpp"
#include "model/source/included_files.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::core {
namespace {

std::string hash_of_text(std::string text) {
  std::erase(text, '\r');
  return hash_of(std::as_bytes(std::span(text)));
}

std::string hash_of_list(const std::vector<std::string>& items) {
  std::string hashes;
  for (const std::string& item : items) hashes += hash_of_text(item);
  return hash_of_text(hashes);
}

std::string hash_of_contents(const PlannedBuffer& buffer) {
  if (!buffer.contents) return "none";
  constexpr std::uint64_t kPieceBytes = 1 << 20;
  std::string hashes;
  Bytes piece;
  for (std::uint64_t offset = 0; offset < buffer.type.bytes(); offset += kPieceBytes) {
    piece.resize(std::min(kPieceBytes, buffer.type.bytes() - offset));
    generate(*buffer.contents, buffer.type.element.scalar, offset, piece);
    hashes += hash_of(piece);
  }
  return hash_of_text(hashes);
}

std::string text_of(const BufferReference& reference) {
  const std::string width = reference.width ? fmt::format("width {} ", *reference.width) : "";
  const ImageChoices& image = reference.image;
  return fmt::format("{}{}{}buffer {} {}", image.order ? fmt::format("{} ", channels_of(*image.order)) : "",
                     image.normalized ? "normalized " : "", width, reference.offset, reference.buffer);
}
std::string text_of(const Sampler& sampler) { return fmt::format("sampler {}", sampler.bits()); }
std::string text_of(NullPointer /*null*/) { return "null"; }
std::string text_of(const LocalArgument& local) { return fmt::format("local {}", local.bytes); }

std::string text_of(const Numbers& numbers) {
  std::string text = numbers.type ? numbers.type->name() : "numbers";
  for (const Number& number : numbers.values) {
    const auto* real = std::get_if<double>(&number);
    text += real != nullptr ? fmt::format(" f{:x}", std::bit_cast<std::uint64_t>(*real))
                            : " " + to_string(number);
  }
  return text;
}

std::string text_of(const StructBytes& value) {
  std::string text = "bytes " + hash_of(value.bytes);
  for (const auto& [at, target] : value.pointers) text += fmt::format("\n{} {}", at, text_of(target));
  return text;
}

std::string hash_of_launch(const PlannedLaunch& launch) {
  std::vector<std::string> parts;
  parts.reserve(launch.arguments.size() + 1);
  for (const PlannedArgument& argument : launch.arguments)
    parts.push_back(argument.name + "=" +
                    std::visit([](const auto& value) { return text_of(value); }, argument.value));
  if (!parts.empty() && !launch.arguments.front().name.empty()) std::ranges::sort(parts);
  const Geometry& geometry = launch.geometry;
  parts.push_back(fmt::format("{} {} {} {} {} {} {}", geometry.rank, format_size(geometry.global, 3),
                              geometry.local ? format_size(*geometry.local, 3) : "any",
                              format_size(geometry.offset, 3), launch.repeat, launch.shared_bytes,
                              launch.kernel));
  if (!launch.domain.empty()) parts.push_back(fmt::format("domain {}", fmt::join(launch.domain, " ")));
  return hash_of_list(parts);
}

/// Stored recordings fix which files their hash covers: those named on a line that starts as an #include or a
/// #define does, even within a comment.
std::vector<std::string> hashed_names(const std::string& text) {
  std::vector<std::string> names;
  for (const std::string& line : split(text, '\n')) {
    const std::string_view word = trimmed(line).starts_with('#') ? trimmed(trimmed(line).substr(1)) : "";
    if (!word.starts_with("include") && !word.starts_with("define")) continue;
    for (std::size_t start = line.find_first_of("\"<"); start != std::string::npos;) {
      const std::size_t end = line.find(line[start] == '<' ? '>' : '"', start + 1);
      if (end == std::string::npos) break;
      names.push_back(line.substr(start + 1, end - start - 1));
      start = line.find_first_of("\"<", end + 1);
    }
  }
  return names;
}

}  // namespace

std::string hash_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

PlanHash hash_of(const LaunchPlan& plan) {
  // Of what the user wrote, so that a recording outlives a change to the translators.
  const TranslatedFrom* translated_from = plan.source.translated_from.get();
  const std::vector<PlannedLaunch>& written =
      translated_from != nullptr ? translated_from->launches : plan.launches;
  std::vector<std::string> texts{written_text(plan.source)};
  for (IncludedFile& file : included_files(plan.source, hashed_names)) texts.push_back(std::move(file.text));
  for (const ProgramSource& other : plan.source.linked) texts.push_back(other.options + '\n' + other.text);
  std::vector<std::string> buffers;
  buffers.reserve(plan.buffers.size());
  for (const PlannedBuffer& buffer : plan.buffers) {
    buffers.push_back(fmt::format("{} [{}] {:d} {} {}", buffer.type.element.name(),
                                  fmt::join(buffer.type.shape, ","), buffer.is_variable,
                                  hash_of_contents(buffer), buffer.name));
  }
  std::ranges::sort(buffers);
  const auto launches = mapped(written, hash_of_launch);
  return {hash_of_list(texts), hash_of_list(split_words(plan.source.options)), hash_of_list(buffers),
          hash_of_list(launches)};
}

}  // namespace kernscope::core
