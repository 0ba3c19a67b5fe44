#include "tests/emulator/compiler/frontend/ptx/oracle/forms.hpp"

#include <fmt/format.h>

#include "model/support/text.hpp"
#include "tests/emulator/compiler/frontend/ptx/oracle/catalogue.hpp"
#include "tests/emulator/compiler/frontend/ptx/oracle/kernel_text.hpp"

namespace kernscope::core::oracle {
namespace {

std::string with_type(std::string_view pattern, const std::string& type) {
  std::string text;
  for (const char letter : pattern) {
    if (letter == 'T') {
      text += type;
    } else if (letter == '#') {
      text += type.substr(type.find_first_of("123468"));
    } else {
      text += letter;
    }
  }
  return text;
}

void expand(const std::string& pattern, std::vector<std::string>& texts) {
  const std::size_t open = pattern.find('<');
  if (open == std::string::npos) {
    texts.push_back(pattern);
    return;
  }
  const std::size_t close = pattern.find('>', open);
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ','))
    expand(pattern.substr(0, open) + choice + pattern.substr(close + 1), texts);
}

}  // namespace

std::string Form::name() const {
  return header == kCurrentHeader ? text : fmt::format("{}: {}", header, text);
}

std::size_t Form::cases() const {
  // The results of approximate forms are kept, and not just hashed.
  if (!tolerance) return 4096;
  return operands.size() == 1 ? 256 : 2048;
}

void Forms::add(std::string_view pattern, std::string_view types, std::optional<Tolerance> tolerance) {
  std::vector<std::string> texts;
  for (const std::string& type : split(types, ' ')) expand(with_type(pattern, type), texts);
  for (const std::string& text : texts) {
    Form& form = list.emplace_back(Form{.header = header, .text = text, .tolerance = tolerance});
    replace_registers(text, [&](bool is_result, const std::string& kind) {
      (is_result ? form.results : form.operands).push_back(kind);
      return "";
    });
  }
}

std::vector<Form> Family::forms() const {
  Forms forms;
  add_to(forms);
  return forms.list;
}

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {"Integer", add_integer_forms},       {"Bits", add_bit_forms},
      {"Video", add_video_forms},           {"Comparison", add_comparison_forms},
      {"Float", add_float_forms},           {"Approximate", add_approximate_forms},
      {"Conversion", add_conversion_forms}, {"OldTargets", add_old_target_forms},
      {"Atomic", add_atomic_forms},         {"Warp", add_warp_forms},
  };
  return all;
}

}  // namespace kernscope::core::oracle
