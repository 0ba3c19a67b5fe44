#include "model/languages/il/operand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/text.hpp"

namespace kernscope::core::il {
namespace {

struct Spelling {
  std::string_view name;
  Bank bank;
  std::string_view code;  ///< Empty if it has a number.
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"r", Bank::Temporary},
    {"l", Bank::Literal},
    {"cb", Bank::Constant},
    {"x", Bank::Indexed},
    {"o", Bank::Output},
    {"g", Bank::Global, "g"},
    {"mem", Bank::Memory, "mem"},
    {"v", Bank::Position, "v0"},
    {"vwincoord", Bank::Position, "vWinCoord0"},
    {"vabstid", Bank::Id, "vAbsTid"},
    {"vtidingrp", Bank::Id, "vTidInGrp"},
    {"vthreadgrpid", Bank::Id, "vThreadGrpId"},
    {"vabstidflat", Bank::Id, "vAbsTidFlat"},
    {"vtidingrpflat", Bank::Id, "vTidInGrpFlat"},
    {"vthreadgrpidflat", Bank::Id, "vThreadGrpIdFlat"},
    {"vatid", Bank::Id, "vaTid"},
    {"vtid", Bank::Id, "vTid"},
    {"vtgroupid", Bank::Id, "vTGroupid"},
});

constexpr std::string_view kDigits = "0123456789";

std::string_view take(std::string_view& text, std::size_t length) {
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

char component_letter(char letter) {
  const std::size_t colour = std::string_view("rgba").find(letter);
  return colour == std::string_view::npos ? letter : kComponentNames[colour];
}

void read_index(const Statement& statement, std::string_view text, Operand& operand) {
  if (text.find('[') != std::string_view::npos)
    statement.fail("an index is a number, a lane of a plain register, or their sum");
  do {
    const bool is_negative = text.starts_with('-');
    if (is_negative || text.starts_with('+')) text.remove_prefix(1);
    const std::string_view term = take(text, text.find_first_of("+-"));
    if (term.empty() || is_negative || kDigits.find(term.front()) != std::string_view::npos) {
      operand.index_offset += (is_negative ? -1 : 1) * statement.integer(term, 0, INT32_MAX);
    } else {
      operand.index_components.push_back(parse_source(statement, term));
    }
  } while (!text.empty());
}

/// Takes the register and its index from the front of `text`.
Operand read_register(const Statement& statement, std::string_view& text) {
  const std::string_view word = take(text, text.find_first_of("._["));
  const std::size_t letters = std::min(word.find_first_of(kDigits), word.size());
  const Spelling* spelling = find_named(kSpellings, word.substr(0, letters));
  const std::string_view digits = word.substr(letters);
  const bool is_numbered = spelling != nullptr && spelling->code.empty();
  if (spelling == nullptr || (is_numbered ? digits.empty() : !digits.empty() && digits != "0")) {
    statement.fail(fmt::format("unknown register '{}'{}", word,
                               letters == 0 ? "; a number is declared with dcl_literal" : ""));
  }
  Operand operand{spelling->bank, std::string(spelling->code)};
  if (is_numbered) {
    operand.number = statement.integer(digits, 0, UINT16_MAX);
    operand.name = fmt::format("{}{}", spelling->name, operand.number);
  }
  const bool is_array =
      operand.bank == Bank::Constant || operand.bank == Bank::Indexed || operand.bank == Bank::Global;
  if (is_array != text.starts_with('['))
    statement.fail(fmt::format("'{}' {}", word, is_array ? "needs an index in brackets" : "takes no index"));
  if (!is_array) return operand;
  const std::size_t close = text.rfind(']');
  if (close == std::string_view::npos) statement.fail(fmt::format("the '[' of '{}' is not closed", word));
  read_index(statement, take(text, close + 1).substr(1, close - 1), operand);
  return operand;
}

}  // namespace

Operand parse_source(const Statement& statement, std::string_view text) {
  Operand operand = read_register(statement, text);
  std::string modifiers(take(text, text.find('.')));
  if (!text.empty()) {
    std::string swizzle(take(text, text.find('_')).substr(1));
    std::ranges::transform(swizzle, swizzle.begin(), component_letter);
    if (swizzle.empty() || swizzle.size() > kComponents ||
        swizzle.find_first_not_of("xyzw01") != std::string::npos)
      statement.fail(
          fmt::format("'.{}' is no swizzle; that has one to four of x, y, z, w, 0 and 1", swizzle));
    operand.names_a_pair = swizzle.size() == 2;
    swizzle.resize(kComponents, swizzle.back());
    std::ranges::copy(swizzle, operand.components.begin());
    // A register that was declared as v0.xy__ may be read that way too.
    if (text.find_first_not_of('_') != std::string_view::npos) modifiers += text;
  }
  operand.modifiers = statement.parse_options(modifiers);
  return operand;
}

Operand parse_destination(const Statement& statement, std::string_view text) {
  Operand operand = read_register(statement, text);
  if (text.empty()) return operand;
  std::string mask(text.substr(1));
  std::ranges::transform(mask, mask.begin(), component_letter);
  const bool is_positional = mask.find_first_of("_01") != std::string::npos;
  operand.components.fill('_');
  bool is_valid = text.front() == '.' && !mask.empty();
  for (std::size_t at = 0, next = 0; is_valid && at < mask.size(); ++at) {
    const std::size_t own = kComponentNames.find(mask[at]);
    const std::size_t component = is_positional ? at : own;
    is_valid = component >= next && component < kComponents &&
               (own == component || std::string_view("_01").find(mask[at]) != std::string_view::npos);
    if (is_valid) operand.components.at(component) = mask[at];
    next = component + 1;
  }
  if (!is_valid) {
    statement.fail(
        fmt::format("'{}' is no write mask; each of its four places has its own letter, _, 0 or 1", text));
  }
  return operand;
}

}  // namespace kernscope::core::il
