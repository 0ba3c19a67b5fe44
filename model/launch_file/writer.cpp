#include "model/launch_file/writer.hpp"

#include <unistd.h>

#include "model/data/npy.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/source/included_files.hpp"
#include "model/support/files.hpp"
#include "model/support/folders.hpp"
#include "model/support/mapped.hpp"
#include "model/support/shell_word.hpp"
#include "model/toml/toml_text.hpp"

namespace kernscope::core {
namespace {

/// A launch file's relative -I folders would start at the file, so they become absolute, or else lead to the
/// copies under `root`.
std::string anchored_options(const ProgramSource& source, SourceIs place, const fs::path& root) {
  std::vector<std::string> words;
  if (place == SourceIs::OnlyText && !included_files(source).empty())
    words.push_back(shell_word("-I" + fs::absolute(source.path).parent_path().string()));
  bool is_folder = false;
  for (std::string word : split_words(source.options)) {
    const std::size_t start = is_folder ? 0 : 2;
    const bool has_folder = is_folder || (word.starts_with("-I") && word.size() > start);
    is_folder = word == "-I";
    if (has_folder) {
      const fs::path folder = fs::absolute(source.folder / word.substr(start));
      word.resize(start);
      word += (place == SourceIs::CopiedWithIncludes ? below(root, folder) : folder).string();
    }
    words.push_back(shell_word(word));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

struct ArgumentText {
  std::string operator()(const BufferReference& to) const {
    std::string details;
    if (to.offset != 0) details += fmt::format(", offset = {}", to.offset);
    if (const auto order = to.image.order)
      details += ", order = " + toml_string(channel_order_names().at(static_cast<std::size_t>(*order)));
    if (to.image.normalized) details += ", normalized = true";
    const std::string name = toml_string(to.buffer);
    return details.empty() ? name : fmt::format("{{ buffer = {}{} }}", name, details);
  }
  std::string operator()(const Sampler& sampler) const {
    return fmt::format(R"({{ sampler = ["{}"] }})", fmt::join(sampler.words(), R"(", ")"));
  }
  std::string operator()(NullPointer /*null*/) const { return "{ null = true }"; }
  std::string operator()(LocalArgument local) const { return fmt::format("{{ local = {} }}", local.bytes); }
  std::string operator()(const Numbers& numbers) const {
    const auto texts = mapped(numbers.values, [](const Number& number) { return to_string(number); });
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

/// Writes the files that a launch file names, and gives the lines that name them. All are drafts until
/// `finish`.
class DataFolder : Immovable {
 public:
  explicit DataFolder(const fs::path& launch_file)
      : file_(launch_file),
        drafts_(fmt::format("{}.{}.part", launch_file.string(), ::gettid())),
        name_(launch_file.stem().string() + ".data") {
    make_folder(drafts_ / name_);
  }
  ~DataFolder() {
    std::error_code ignored;
    fs::remove_all(drafts_, ignored);
  }

  /// An earlier launch file goes first, so that it never stands beside data that is not its own.
  void finish(const std::string& text) const {
    write_atomically(drafts_ / file_.filename(), {text});
    const auto put_in_place = [&](const fs::path& draft) {
      const fs::path place = file_.parent_path() / draft.lexically_relative(drafts_);
      if (place.has_parent_path()) make_folder(place.parent_path());
      if (::rename(draft.c_str(), place.c_str()) != 0)
        throw InputError(fmt::format("cannot write {}: {}", place.string(), last_system_error()));
    };
    const std::vector<fs::path> data(fs::recursive_directory_iterator(drafts_ / name_), {});
    ::unlink(file_.c_str());
    for (const fs::path& draft : data) {
      if (!fs::is_directory(draft)) put_in_place(draft);
    }
    put_in_place(drafts_ / file_.filename());
  }

  [[nodiscard]] std::string add(const ProgramSource& source, SourceIs place) const {
    const fs::path root = name_ / "files";
    fs::path code = place == SourceIs::InItsFile ? fs::absolute(source.path) : name_ / source.path.filename();
    if (place == SourceIs::CopiedWithIncludes) {
      for (const IncludedFile& file : included_files(source)) {
        write_text(below(root, fs::absolute(file.path)), file.text);
        code = below(root, fs::absolute(source.path));
      }
    }
    if (place != SourceIs::InItsFile) write_text(code, source.text);
    const std::string options = anchored_options(source, place, root);
    return fmt::format("source = {}\n{}", toml_string(code.string()),
                       options.empty() ? "" : fmt::format("options = {}\n", toml_string(options)));
  }

  [[nodiscard]] std::string add(const PlannedBuffer& buffer) const {
    check_buffer_name(buffer.name);
    std::string text = fmt::format(
        "\n[{}.{}]\ntype = {}\nshape = [{}]\n", buffer.is_variable ? "variables" : "buffers",
        toml_key(buffer.name), toml_string(buffer.type.element.name()), fmt::join(buffer.type.shape, ", "));
    if (buffer.access != BufferAccess::ReadWrite)
      text +=
          fmt::format("access = \"{}-only\"\n", buffer.access == BufferAccess::ReadOnly ? "read" : "write");
    if (buffer.contents)
      text += add_array("file", buffer.name, {buffer.type, std::get<Bytes>(*buffer.contents)});
    if (!buffer.written.empty())
      text += add_array("written", buffer.name + ".written", {{{}, {buffer.written.size()}}, buffer.written});
    return text;
  }

 private:
  void write_text(const fs::path& file, const std::string& text) const {
    make_folder(drafts_ / file.parent_path());
    write_atomically(drafts_ / file, {text});
  }

  [[nodiscard]] std::string add_array(std::string_view key, const std::string& stem,
                                      const Array& array) const {
    const fs::path file = name_ / (stem + ".npy");
    write_npy(drafts_ / file, array);
    return fmt::format("{} = {}\n", key, toml_string(file.string()));
  }

  fs::path file_;
  fs::path drafts_;
  fs::path name_;
};

}  // namespace

void write_launch_file(const fs::path& path, const LaunchPlan& plan, SourceIs source) {
  if (extension_of(path) != ".toml")
    throw InputError(fmt::format("a launch file's name ends in .toml, unlike '{}'", path.string()));
  const DataFolder data(path);
  std::string text = fmt::format("format = {}\n{}", kLaunchFileFormat, data.add(plan.source, source));
  for (const ProgramSource& other : plan.source.linked) text += "\n[[link]]\n" + data.add(other, source);
  for (const PlannedBuffer& buffer : plan.buffers) text += data.add(buffer);
  for (const PlannedLaunch& launch : plan.launches) text += launch_table(launch);
  data.finish(text);
}

}  // namespace kernscope::core
