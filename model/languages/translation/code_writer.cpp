#include "model/languages/translation/code_writer.hpp"

#include <algorithm>
#include <cctype>

#include "model/types/element_type.hpp"

namespace kernscope::core {
namespace {

constexpr std::string_view kKeywords =
    " asm auto bool break case const constant continue default defined do else enum extern false for generic"
    " global goto if inline kernel local main pipe printf private read_only read_write register restrict "
    "return"
    " signed sizeof static struct switch true typedef typeof union unsigned vec_step void volatile while"
    " write_only ";

/// Drivers define macros in capitals, and types that end in _t.
bool is_reserved(const std::string& name) {
  const bool is_capitals = name.size() > 1 && name[0] >= 'A' && name[0] <= 'Z' && name.back() != '_' &&
                           (name.starts_with("M_") || std::ranges::none_of(name, [](char letter) {
                              return letter >= 'a' && letter <= 'z';
                            }));
  return is_capitals || name.ends_with("_t") || opencl_element_type(name) ||
         kKeywords.find(' ' + name + ' ') != std::string_view::npos;
}

}  // namespace

void CodeWriter::add_line(std::string_view code) {
  if (line_ != next_line_) text_ += fmt::format("#line {}\n", line_);
  next_line_ = line_ + 1;
  if (code.starts_with('}')) --depth_;
  text_.append(2 * depth_, ' ').append(code).push_back('\n');
  if (code.ends_with('{')) ++depth_;
}

void CodeWriter::append(const CodeWriter& inner) {
  text_ += inner.text_;
  next_line_ = inner.next_line_;
}

CodeWriter CodeWriter::for_body() {
  CodeWriter writer;
  writer.depth_ = 1;
  return writer;
}

std::string Identifiers::claim(std::string_view wish) {
  std::string name(wish);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter >= 0x80 || std::isalnum(letter) == 0; }, '_');
  if (name.empty() || name[0] == '_' || name.starts_with("cl_") || (name[0] >= '0' && name[0] <= '9'))
    name.insert(0, "k");
  while (is_reserved(name) || !taken_.insert(name).second) name += '_';
  return name;
}

}  // namespace kernscope::core
