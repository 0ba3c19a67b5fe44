#include "model/languages/ptx/debug_directives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/languages/ptx/constants.hpp"
#include "model/languages/ptx/grammar.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::ptx {
namespace {

constexpr std::size_t kMaxFunctionName = 16 << 10;

struct DataRow {
  std::string_view name;
  unsigned size;
};

constexpr auto kData = std::to_array<DataRow>({{".b8", 1},
                                               {".b16", 2},
                                               {".b32", 4},
                                               {".b64", 8},
                                               {".byte", 1},
                                               {".2byte", 2},
                                               {".4byte", 4},
                                               {".quad", 8}});

/// A label, or a section's name.
bool is_symbol(const Token& token) {
  return token.kind == Token::Kind::Word || token.kind == Token::Kind::Directive;
}

/// Joins the parts of a name such as `.nv.info`.
std::string read_symbol(Reader& reader, std::string_view what) {
  if (!is_symbol(reader.peek())) reader.fail_expected(what);
  std::string name(reader.take().text);
  while (reader.sees(Token::Kind::Directive) && reader.peek().joined) name += reader.take().text;
  return name;
}

}  // namespace

bool DebugDirectives::accept() {
  if (reader_.accept(".file")) {
    read_file();
  } else if (reader_.accept(".section")) {
    read_section();
  } else if (reader_.accept("@@DWARF")) {
    read_dwarf_line();
  } else {
    return false;
  }
  return true;
}

void DebugDirectives::read_file() {
  const unsigned index = reader_.small_integer("a file's number");
  std::string path = unquoted(reader_.expect(Token::Kind::String, "a file's name").text);
  // LLVM may give the folder and the name separately.
  if (reader_.sees(Token::Kind::String)) {
    const std::string name = unquoted(reader_.take().text);
    path = name.starts_with('/') || path.empty() ? name : path + "/" + name;
  }
  while (reader_.accept(",")) reader_.expect(Token::Kind::Integer, "a file's time or size");
  reader_.accept(";");
  module_.files[index] = std::move(path);
}

void DebugDirectives::read_section() {
  Section& section = module_.sections[read_symbol(reader_, "a section's name")];
  reader_.expect("{");
  while (!reader_.accept("}")) {
    if (!reader_.sees(Token::Kind::Word)) {
      read_data(section);
      continue;
    }
    const Token label = reader_.take();
    reader_.expect(":");
    if (!section.labels.emplace(label.text, section.bytes.size()).second) {
      reader_.fail(label.at, fmt::format("the label '{}' is already defined", label.text));
    }
  }
}

void DebugDirectives::read_dwarf_line() {
  const Position at = reader_.peek().at;
  if (reader_.accept(".section")) {
    dwarf_section_ = &module_.sections[read_symbol(reader_, "a section's name")];
    // The rest of the line holds ELF flags.
    while (!reader_.sees(Token::Kind::End) && reader_.peek().at.line == at.line) reader_.take();
    return;
  }
  if (dwarf_section_ == nullptr) reader_.fail(at, "@@DWARF data must follow an @@DWARF .section line");
  read_data(*dwarf_section_);
}

void DebugDirectives::read_data(Section& section) {
  const DataRow* row = find_named(kData, reader_.peek().text);
  if (row == nullptr) reader_.fail_expected("a section's data, such as .b8");
  reader_.take();
  do {
    read_value(section, row->size);
  } while (reader_.accept(","));
}

void DebugDirectives::read_value(Section& section, unsigned size) {
  const Position at = reader_.peek().at;
  const std::uint64_t offset = section.bytes.size();
  section.bytes.resize(offset + size);
  if (!is_symbol(reader_.peek())) {
    store_bits(&section.bytes[offset], read_integer(reader_), size);
    return;
  }
  Relocation place{.at = offset, .size = size, .symbol = read_symbol(reader_, "a label")};
  if (reader_.sees("-") && is_symbol(reader_.peek_second())) {
    reader_.take();
    differences_.push_back({at, &section, std::move(place), read_symbol(reader_, "a label")});
    return;
  }
  place.addend = static_cast<std::int64_t>(read_offset(reader_));
  section.pointers.push_back(std::move(place));
}

SourcePoint DebugDirectives::read_point() {
  SourcePoint point;
  point.file = reader_.small_integer("a file's number");
  point.line = reader_.small_integer("a line number");
  if (reader_.sees(Token::Kind::Integer)) point.column = reader_.small_integer("a column number");
  return point;
}

LineMark DebugDirectives::read_line_mark() {
  LineMark mark{.point = read_point()};
  while (reader_.accept(",")) {
    if (reader_.accept("function_name")) {
      const std::string label = read_symbol(reader_, "a label in .debug_str");
      mark.function = fmt::format("{}+{}", label, read_offset(reader_));
    } else if (reader_.accept("inlined_at")) {
      mark.inlined_at = read_point();
    } else {
      reader_.fail_expected("function_name or inlined_at");
    }
  }
  reader_.accept(";");
  return mark;
}

void DebugDirectives::resolve_name(LineMark& mark) {
  const std::vector<std::string> parts = split(std::exchange(mark.function, {}), '+');
  const auto strings = module_.sections.find(".debug_str");
  if (strings == module_.sections.end()) return;
  const auto& [bytes, pointers, labels] = strings->second;
  const auto label = labels.find(parts[0]);
  if (label == labels.end() && parts[0] != strings->first) return;
  const std::uint64_t start = (label == labels.end() ? 0 : label->second) + std::stoull(parts[1]);
  if (start >= bytes.size()) return;
  std::string_view name(reinterpret_cast<const char*>(&bytes[start]),
                        std::min(bytes.size() - start, kMaxFunctionName));
  name = name.substr(0, name.find('\0'));
  if (reader_.afford(name.size())) mark.function = name;
}

void DebugDirectives::resolve() {
  for (const auto& [at, section, place, subtracted] : differences_) {
    const auto end = section->labels.find(place.symbol);
    const auto start = section->labels.find(subtracted);
    if (end == section->labels.end() || start == section->labels.end()) {
      reader_.fail(
          at, fmt::format("'{}' and '{}' must both be labels of this section", place.symbol, subtracted));
    }
    store_bits(&section->bytes[place.at], end->second - start->second, place.size);
  }
  for (Function& function : module_.functions) resolve_names(function);
}

void DebugDirectives::resolve_names(Function& function) {
  for (Statement& statement : function.body) {
    auto* mark = std::get_if<LineMark>(&statement);
    if (mark != nullptr && !mark->function.empty()) resolve_name(*mark);
  }
}

}  // namespace kernscope::core::ptx
