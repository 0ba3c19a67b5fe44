#include "exec/opencl/program_binary.hpp"

#include <charconv>

#include "model/recording/plan_hash.hpp"

// After a heading and a hash of the rest come fields, each as its length, a colon and its bytes.
namespace kernscope::core::exec::opencl {
namespace {

constexpr std::string_view kHeading = "Kernscope program, format 1\n";

std::string field(std::string_view text) { return fmt::format("{}:{}", text.size(), text); }
std::string hash_field(std::string_view body) { return field(hash_of(std::as_bytes(std::span(body)))); }

struct FieldReader {
  std::size_t number() {
    std::size_t value = 0;
    const char* end = std::from_chars(rest.begin(), rest.end(), value).ptr;
    if (end == rest.end() || *end != ':') {
      rest = {};
      return 0;
    }
    rest = {end + 1, rest.end()};
    return value;
  }

  std::string text() {
    const std::size_t length = number();
    std::string value(rest.substr(0, length));
    rest.remove_prefix(value.size());
    return value;
  }

  std::string_view rest;
};

}  // namespace

std::optional<ProgramBinary> ProgramBinary::read(std::string_view bytes) {
  if (!bytes.starts_with(kHeading)) return std::nullopt;
  FieldReader reader{bytes.substr(kHeading.size())};
  const std::string hash = reader.text();
  if (field(hash) != hash_field(reader.rest)) return std::nullopt;
  ProgramBinary binary{static_cast<cl_program_binary_type>(reader.number())};
  while (!reader.rest.empty()) {
    ProgramSource source{reader.text(), reader.text(), reader.text(), reader.text()};
    for (std::size_t files = reader.number(); files != 0 && !reader.rest.empty(); --files) {
      const std::string path = reader.text();
      source.files[path] = reader.text();
    }
    binary.sources.push_back(std::move(source));
  }
  return binary.sources.empty() ? std::nullopt : std::optional(std::move(binary));
}

std::string ProgramBinary::bytes() const {
  if (sources.empty()) return "";
  std::string body = fmt::format("{}:", type);
  for (const ProgramSource& source : sources) {
    body += fmt::format("{}{}{}{}{}:", field(source.path.string()), field(source.text), field(source.options),
                        field(source.folder.string()), source.files.size());
    for (const auto& [path, text] : source.files) body += field(path) + field(text);
  }
  return std::string(kHeading) + hash_field(body) + body;
}

}  // namespace kernscope::core::exec::opencl
