#include "model/launch_file_writer.hpp"

#include "model/files.hpp"
#include "model/included_files.hpp"
#include "model/launch_file.hpp"
#include "model/npy.hpp"
#include "model/text.hpp"
#include "model/toml_text.hpp"

namespace kernscope {
namespace {

namespace fs = std::filesystem;

/// As `split_words` reads it back.
std::string as_word(const std::string& word) {
  std::string text;
  for (const char letter : word) {
    if (std::string_view("\"' ").find(letter) != std::string_view::npos) text += '\\';
    text += letter == '\t' || letter == '\n' ? fmt::format("'{}'", letter) : std::string(1, letter);
  }
  return text;
}

/// A launch file's relative -I folders would start at the file, so they become absolute.
std::string anchored_options(const ProgramSource& source, SourceIs place) {
  std::vector<std::string> words;
  if (place == SourceIs::OnlyText && !included_files(source).empty())
    words.push_back(as_word("-I" + fs::absolute(source.path).parent_path().string()));
  bool is_folder = false;
  for (std::string word : split_words(source.options)) {
    const std::size_t start = is_folder ? 0 : 2;
    const bool has_folder = is_folder || (word.starts_with("-I") && word.size() > start);
    is_folder = word == "-I";
    if (has_folder) word = word.substr(0, start) + fs::absolute(source.folder / word.substr(start)).string();
    words.push_back(as_word(word));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

struct ArgumentText {
  std::string operator()(const BufferReference& to) const {
    if (to.offset == 0) return toml_string(to.buffer);
    return fmt::format("{{ buffer = {}, offset = {} }}", toml_string(to.buffer), to.offset);
  }
  std::string operator()(NullPointer /*null*/) const { return "{ null = true }"; }
  std::string operator()(LocalArgument local) const { return fmt::format("{{ local = {} }}", local.bytes); }
  std::string operator()(const Numbers& numbers) const {
    std::vector<std::string> texts;
    texts.reserve(numbers.values.size());
    for (const Number& number : numbers.values) texts.push_back(to_string(number));
    return texts.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
  }
  std::string operator()(const StructBytes& value) const {
    std::string text = "{ bytes = \"";
    for (const std::byte byte : value.bytes) text += fmt::format("{:02x}", std::to_integer<unsigned>(byte));
    text += '"';
    std::vector<std::string> pointers;
    pointers.reserve(value.pointers.size());
    for (const auto& [at, to] : value.pointers)
      pointers.push_back(
          fmt::format("{{ at = {}, buffer = {}, offset = {} }}", at, toml_string(to.buffer), to.offset));
    if (!pointers.empty()) text += fmt::format(", pointers = [{}]", fmt::join(pointers, ", "));
    return text + " }";
  }
};

std::string launch_table(const PlannedLaunch& launch) {
  const Geometry& geometry = launch.geometry;
  const auto line = [&](std::string_view key, const Size3& size) {
    return fmt::format("{} = [{}]\n", key, fmt::join(size.begin(), size.begin() + geometry.rank, ", "));
  };
  std::string text = fmt::format("\n[[launch]]\nkernel = {}\n", toml_string(launch.kernel));
  text += line("global", geometry.global);
  if (geometry.local) text += line("local", *geometry.local);
  if (geometry.offset != Size3{}) text += line("offset", geometry.offset);
  if (launch.shared_bytes != 0) text += fmt::format("shared = {}\n", launch.shared_bytes);
  if (launch.repeat != 1) text += fmt::format("repeat = {}\n", launch.repeat);
  text += "args = [\n";
  for (const PlannedArgument& argument : launch.arguments)
    text += fmt::format("  {},\n", std::visit(ArgumentText{}, argument.value));
  return text + "]\n";
}

}  // namespace

void write_launch_file(const fs::path& path, const LaunchPlan& plan, SourceIs source) {
  if (extension_of(path) != ".toml")
    throw InputError(fmt::format("a launch file's name ends in .toml, unlike '{}'", path.string()));
  const fs::path data = path.stem().string() + ".data";
  std::error_code error;
  fs::create_directories(path.parent_path() / data, error);
  if (error)
    throw InputError(
        fmt::format("cannot make {}: {}", (path.parent_path() / data).string(), error.message()));

  const fs::path code =
      source == SourceIs::InItsFile ? fs::absolute(plan.source.path) : data / plan.source.path.filename();
  if (source == SourceIs::OnlyText) write_atomically(path.parent_path() / code, {plan.source.text});
  std::string text = fmt::format("format = {}\nsource = {}\n", kLaunchFileFormat, toml_string(code.string()));
  if (const std::string options = anchored_options(plan.source, source); !options.empty())
    text += fmt::format("options = {}\n", toml_string(options));
  for (const PlannedBuffer& buffer : plan.buffers) {
    check_buffer_name(buffer.name);
    text += fmt::format("\n[{}.{}]\ntype = {}\nshape = [{}]\n", buffer.is_variable ? "variables" : "buffers",
                        toml_key(buffer.name), toml_string(buffer.type.element.name()),
                        fmt::join(buffer.type.shape, ", "));
    if (!buffer.contents) continue;
    const fs::path file = data / (buffer.name + ".npy");
    write_npy(path.parent_path() / file, {buffer.type, std::get<Bytes>(*buffer.contents)});
    text += fmt::format("file = {}\n", toml_string(file.string()));
  }
  for (const PlannedLaunch& launch : plan.launches) text += launch_table(launch);
  write_atomically(path, {text});
}

}  // namespace kernscope
