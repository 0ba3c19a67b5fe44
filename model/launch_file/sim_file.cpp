#include "model/launch_file/sim_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <utility>

#include "model/plan/bind_arguments.hpp"
#include "model/support/files.hpp"

namespace kernscope::core {
namespace {

struct Word {
  std::string text;
  SourceLocation where;

  [[noreturn]] void fail(const std::string& message) const { throw InputError(where, message); }
};

/// The angle brackets are words of their own.
class Words {
 public:
  explicit Words(const fs::path& path) : end_{path} {
    for (const std::string& whole : split(read_text(path), '\n')) {
      const std::string_view line = std::string_view(whole).substr(0, whole.find('#'));
      const unsigned number = end_.line + 1;
      for (std::size_t at = 0; (at = line.find_first_not_of(" \t\r", at)) != std::string_view::npos;) {
        const std::size_t end = std::max(line.find_first_of(" \t\r<>", at), at + 1);
        words_.push_back(
            {std::string(line.substr(at, end - at)), {path, number, static_cast<unsigned>(at + 1)}});
        at = end;
      }
      end_.line = number;
    }
    if (!words_.empty()) end_.line = words_.back().where.line;
  }

  [[nodiscard]] bool is_over() const { return words_.empty(); }

  Word next(const std::string& expected) {
    if (is_over()) throw InputError(end_, "the file ends before " + expected);
    Word word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

 private:
  std::deque<Word> words_;
  SourceLocation end_;
};

std::uint64_t count_in(const Word& word, std::string_view what) {
  std::uint64_t count = 0;
  const std::string_view text = word.text;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count == 0)
    word.fail(fmt::format("{} is a whole number from 1 on, not '{}'", what, text));
  return count;
}

/// What stands between an argument's angle brackets.
class Header {
 public:
  Header(Words& words, const Parameter& parameter)
      : open_(words.next("the argument for '" + parameter.name + "'")) {
    if (open_.text != "<")
      fail(fmt::format("the argument for '{}' starts with '<', not '{}'; are there too many values?",
                       parameter.name, open_.text));
    std::optional<Scalar> given;
    for (Word word = words.next("'>'"); word.text != ">"; word = words.next("'>'")) {
      const auto type = opencl_element_type(word.text);
      if (!type || type->width != 1) {
        add(word);
      } else if (std::exchange(given, type->scalar)) {
        word.fail("this argument has a type already");
      }
    }
    scalar_ = given.value_or(parameter.type.value_or(ElementType{}).scalar);
    const bool has_values = parameter.kind != ParameterKind::LocalPointer && !has("null");
    if (!given && !parameter.type && parameter.type_name != "void" && has_values)
      fail(fmt::format("'{}' needs a type for its values, such as uchar", declaration_of(parameter)));
    check_against(parameter);
  }

  [[noreturn]] void fail(const std::string& message) const { open_.fail(message); }
  [[nodiscard]] const SourceLocation& where() const { return open_.where; }
  [[nodiscard]] bool has(const std::string& item) const { return items_.contains(item); }

  [[nodiscard]] bool is_empty() const { return has("size") && items_.at("size").text == "0"; }

  [[nodiscard]] ArrayType type() const {
    if (!has("size")) fail("this argument needs size=BYTES");
    const Word& size = items_.at("size");
    const std::uint64_t bytes = count_in(size, "a size");
    if (bytes % size_of(scalar_) != 0 || bytes > kMaxBufferBytes)
      size.fail(
          fmt::format("the size is not a multiple of a {}'s, up to {}", name_of(scalar_), kMaxBufferBytes));
    return {{scalar_}, {bytes / size_of(scalar_)}};
  }

  [[nodiscard]] Contents contents(Words& words) const {
    if (has("fill")) return Fill{number_in(items_.at("fill"))};
    if (has("range")) return range(items_.at("range"));
    Bytes bytes;
    for (const std::uint64_t count = type().shape.front(); bytes.size() < count * size_of(scalar_);) {
      const Word word = words.next(fmt::format("all {} values are given", count));
      if (word.text == "<") word.fail(fmt::format("the argument above needs {}", counted(count, "value")));
      append(number_in(word), word, bytes);
    }
    return bytes;
  }

 private:
  void add(const Word& word) {
    const std::vector<std::string> valid{"size=", "fill=", "range=", "noinit", "null",
                                         "dump",  "hex",   "ro",     "wo"};
    const auto item = std::ranges::find_if(valid, [&](const std::string& name) {
      return name.ends_with('=') || name == "dump" ? word.text.starts_with(name) : word.text == name;
    });
    if (item == valid.end()) word.fail(unknown_name("item", word.text, valid) + ", or a type");
    if (!items_
             .try_emplace(item->substr(0, item->find('=')), Word{word.text.substr(item->size()), word.where})
             .second)
      word.fail(fmt::format("'{}' is given twice", *item));
  }

  void check_against(const Parameter& parameter) const {
    const auto exclude = [&](const char* one, std::initializer_list<const char*> others) {
      for (const char* other : others) {
        if (has(one) && has(other)) fail(fmt::format("'{}' and '{}' exclude each other", one, other));
      }
    };
    exclude("null", {"size", "fill", "range", "noinit", "dump"});
    exclude("noinit", {"fill", "range"});
    exclude("fill", {"range"});
    exclude("ro", {"wo"});
    for (const char* item : {"noinit", "null", "dump", "ro", "wo"}) {
      if (has(item) && !takes_buffer(parameter))
        fail(fmt::format("'{}' is for a buffer, which '{}' is not", item, declaration_of(parameter)));
    }
    if (parameter.kind == ParameterKind::Image || parameter.kind == ParameterKind::Sampler)
      fail("a .sim file cannot give an image or a sampler; a launch file can");
  }

  [[nodiscard]] Number number_in(const Word& word, bool must_fit = true) const {
    const bool is_hex = has("hex") && !is_float(scalar_);
    const bool needs_prefix = is_hex && !lower_case(word.text).starts_with("0x");
    std::optional<Number> number = parse_number(needs_prefix ? "0x" + word.text : word.text);
    if (!number) word.fail(fmt::format("'{}' is not a number", word.text));
    // Hexadecimal digits are bits, and a C++ stream wraps a negative number into an unsigned type.
    if (auto* integer = std::get_if<Integer>(&*number);
        integer != nullptr && !is_float(scalar_) && must_fit) {
      const Integer span = Integer{1} << (8 * size_of(scalar_));
      if (is_hex && is_signed_integer(scalar_) && *integer >= span / 2 && *integer < span) *integer -= span;
      if (!is_signed_integer(scalar_) && size_of(scalar_) > 1 && *integer < 0 && *integer > -span)
        *integer += span;
    }
    if (Bytes trial; must_fit) append(*number, word, trial);
    return *number;
  }

  void append(const Number& number, const Word& word, Bytes& bytes) const {
    bytes.resize(bytes.size() + size_of(scalar_));
    blame(word.where, [&] { store_number(scalar_, number, &bytes[bytes.size() - size_of(scalar_)]); });
  }

  [[nodiscard]] Bytes range(const Word& word) const {
    const std::vector<std::string> parts = split(word.text, ':');
    if (parts.size() != 3) word.fail("a range is START:STEP:END");
    const Number start = number_in({parts[0], word.where});
    const Number step = number_in({parts[1], word.where}, false);
    const double steps = (to_double(number_in({parts[2], word.where})) - to_double(start)) / to_double(step);
    const std::uint64_t count = type().shape.front();
    constexpr double kRounding = 1e-6;
    if (std::floor(steps + kRounding) + 1 != static_cast<double>(count))
      word.fail(fmt::format("this range does not give the {} that the size needs", counted(count, "value")));
    const auto whole_start = to_integer(start);
    const auto whole_step = to_integer(step);
    Bytes bytes;
    for (std::uint64_t i = 0; i < count; ++i) {
      append(whole_start && whole_step ? Number(*whole_start + *whole_step * i)
                                       : Number(to_double(start) + to_double(step) * static_cast<double>(i)),
             word, bytes);
    }
    return bytes;
  }

  Word open_;
  Scalar scalar_ = Scalar::U8;
  std::map<std::string, Word> items_;
};

PlannedArgument read_sim_argument(Words& words, const Parameter& parameter, LaunchPlan& plan) {
  const Header header(words, parameter);
  // A buffer of no bytes is a null pointer in Oclgrind too.
  if (header.has("null") || (takes_buffer(parameter) && header.is_empty()))
    return {"", header.where(), NullPointer{}};
  const ArrayType type = header.type();
  if (parameter.kind == ParameterKind::LocalPointer) return {"", header.where(), LocalArgument{type.bytes()}};
  if (!takes_buffer(parameter)) {
    if (type.bytes() != parameter.size)
      header.fail(fmt::format("'{}' has {}", declaration_of(parameter), counted(parameter.size, "byte")));
    StructBytes value{Bytes(type.bytes())};
    generate(header.contents(words), type.element.scalar, 0, value.bytes);
    return {"", header.where(), std::move(value)};
  }
  PlannedBuffer buffer{{free_buffer_name(plan, parameter.name), type}, header.where()};
  if (header.has("ro")) buffer.access = BufferAccess::ReadOnly;
  if (header.has("wo")) buffer.access = BufferAccess::WriteOnly;
  if (!header.has("noinit")) buffer.contents = header.contents(words);
  if (header.has("dump")) plan.dumps.push_back({buffer.name, header.has("hex")});
  return {"", header.where(), BufferReference{plan.buffers.emplace_back(std::move(buffer)).name}};
}

/// Oclgrind looks in the working folder only.
ProgramSource read_program(const Word& name, const fs::path& sim_file, const std::string& options) {
  std::error_code ignored;
  const fs::path path =
      fs::exists(name.text, ignored) ? fs::path(name.text) : sim_file.parent_path() / name.text;
  return blame(name.where, [&] {
    if (read_bytes(path).starts_with("BC\xc0\xde"))
      throw InputError("LLVM bitcode is not supported; name the OpenCL C source");
    return ProgramSource{path, read_text(path), options};
  });
}

}  // namespace

bool is_sim_file(const fs::path& path) { return extension_of(path) == ".sim"; }

LaunchPlan read_sim_file(const fs::path& path, const std::string& options,
                         const std::function<std::vector<KernelSignature>(const ProgramSource&)>& compile) {
  Words words(path);
  LaunchPlan plan{.file = path, .source = read_program(words.next("the program's name"), path, options)};
  const Word name = words.next("the kernel's name");
  PlannedLaunch launch{
      .where = name.where, .kernel = name.text, .kernel_where = name.where, .arguments_where = name.where};
  Size3 local{};
  for (std::uint64_t& size : launch.geometry.global)
    size = count_in(words.next("the global size"), "a global size");
  for (std::uint64_t& size : local) size = count_in(words.next("the local size"), "a local size");
  launch.geometry.rank = 3;
  launch.geometry.local = local;
  const std::vector<KernelSignature> kernels = compile(plan.source);
  const KernelSignature kernel = blame(name.where, [&] { return find_kernel(kernels, name.text); });
  for (const Parameter& parameter : kernel.parameters)
    launch.arguments.push_back(read_sim_argument(words, parameter, plan));
  if (!words.is_over()) {
    words.next("").fail(fmt::format("this follows the last argument; kernel '{}' takes {}", kernel.name,
                                    counted(kernel.parameters.size(), "argument")));
  }
  plan.source.kernels = {launch.kernel};
  plan.launches.push_back(std::move(launch));
  return plan;
}

std::string dump_text(const Dump& dump, const Array& array) {
  const Scalar scalar = array.type.element.scalar;
  const std::size_t size = size_of(scalar);
  std::string text = fmt::format("\nArgument '{}': {} bytes\n", dump.buffer, array.data.size());
  for (std::size_t i = 0; i < array.data.size() / size; ++i) {
    const Number number = load_number(scalar, &array.data[i * size]);
    std::string value = is_float(scalar) ? fmt::format("{:g}", to_double(number)) : to_string(number);
    if (dump.hexadecimal && !is_float(scalar)) {
      const std::uint64_t bits =
          static_cast<std::uint64_t>(std::get<Integer>(number)) & UINT64_MAX >> (64 - 8 * size);
      value = fmt::format("0x{:0{}x}", bits, 2 * size);
    }
    text += fmt::format("  {}[{}] = {}\n", dump.buffer, i, value);
  }
  return text + '\n';
}

}  // namespace kernscope::core
