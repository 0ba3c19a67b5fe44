#include "emulator/runtime/services/print_format.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <utility>

namespace kernscope::core::emulator {
namespace {

constexpr std::size_t kMaxWidthDigits = 4;

/// %[flags][width][.precision][vN][length]conversion
struct Conversion {
  std::string host_format = "%";  ///< Up to the precision.
  unsigned components = 1;
  std::string_view length;
  char letter = 0;
};

std::string_view take_while(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

class Formatter {
 public:
  Formatter(PrintArguments arguments, std::string& text) : arguments_(std::move(arguments)), text_(text) {}

  /// `format` stands after a '%', and is left after the conversion.
  bool convert(std::string_view& format) {
    Conversion conversion;
    conversion.host_format += take_while(format, "-+ #0");
    bool valid = take_number(format, conversion);
    if (take(format, '.')) {
      conversion.host_format += '.';
      valid &= take_number(format, conversion);
    }
    if (take(format, 'v')) {
      conversion.components = 0;
      for (const char digit : take_while(format, "0123456789").substr(0, 3))
        conversion.components = 10 * conversion.components + (digit - '0');
    }
    conversion.length = take_while(format, "hlz");
    if (format.empty()) return false;
    conversion.letter = format.front();
    format.remove_prefix(1);
    const auto [operand, components] = next_argument();
    if (!valid || operand == nullptr || operand->components != conversion.components) return false;
    for (unsigned component = 0; component < conversion.components; ++component) {
      if (component > 0) text_ += ',';
      if (!print_component(conversion, *operand, components[component])) return false;
    }
    return true;
  }

 private:
  std::pair<const PrintOperand*, const std::uint64_t*> next_argument() {
    if (arguments_.operands.empty()) return {};
    const PrintOperand* operand = arguments_.operands.data();
    arguments_.operands = arguments_.operands.subspan(1);
    return {operand, std::exchange(arguments_.components, arguments_.components + operand->components)};
  }

  bool take_number(std::string_view& format, Conversion& conversion) {
    std::string digits(take_while(format, "0123456789"));
    if (digits.empty() && take(format, '*')) {
      const auto [operand, components] = next_argument();
      if (operand == nullptr || operand->is_float) return false;
      digits = std::to_string(static_cast<int>(*components));
    }
    conversion.host_format += digits;
    return digits.size() <= kMaxWidthDigits;
  }

  template <class Value>
  bool append(const std::string& format, Value value) {
    const int length = std::snprintf(nullptr, 0, format.c_str(), value);
    if (length < 0) return false;
    const std::size_t start = text_.size();
    text_.resize(start + static_cast<std::size_t>(length));
    return std::snprintf(&text_[start], static_cast<std::size_t>(length) + 1, format.c_str(), value) >= 0;
  }

  bool print_component(const Conversion& conversion, const PrintOperand& operand, std::uint64_t value) {
    const std::string& prefix = conversion.host_format;
    const char letter = conversion.letter;
    const auto among = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    if (operand.is_float) return among("fFeEgGaA") && append(prefix + letter, std::bit_cast<double>(value));
    if (letter == 'c') return append(prefix + 'c', static_cast<int>(value));
    if (letter == 's') return append(prefix + 's', std::string(arguments_.string_at(value)).c_str());
    if (letter == 'p') return append("%#" + prefix.substr(1) + "llx", static_cast<unsigned long long>(value));
    unsigned bits = conversion.length.empty() || conversion.length == "hl" ? 32 : 64;
    if (conversion.length == "h") bits = 16;
    if (conversion.length == "hh") bits = 8;
    if (conversion.length.empty() && operand.components > 1) bits = operand.bits;
    const unsigned unused = 64 - std::clamp(std::min(bits, operand.bits), 1U, 64U);
    if (among("di")) return append(prefix + "lld", static_cast<long long>(value << unused) >> unused);
    return among("ouxX") &&
           append(prefix + "ll" + letter, static_cast<unsigned long long>(value << unused >> unused));
  }

  PrintArguments arguments_;
  std::string& text_;
};

}  // namespace

std::vector<PrintOperand> operands_of_format(std::string_view format) {
  std::vector<PrintOperand> operands;
  for (std::size_t percent = format.find('%'); percent != std::string_view::npos;
       percent = format.find('%')) {
    format.remove_prefix(percent + 1);
    operands.insert(operands.end(), std::ranges::count(take_while(format, "-+ #.*0123456789"), '*'),
                    {false, 32});
    const bool is_long = take_while(format, "hlz").find_first_of("lz") != std::string_view::npos;
    if (take(format, '%')) continue;
    const auto is_among = [&](std::string_view letters) { return format.find_first_of(letters) == 0; };
    if (is_among("fFeEgGaA")) operands.push_back({true, 64});
    if (is_among("cdiouxXsp")) operands.push_back({false, is_long || is_among("sp") ? 64U : 32U});
  }
  return operands;
}

bool format_print(std::string_view format, PrintArguments arguments, std::string& text) {
  Formatter formatter(std::move(arguments), text);
  bool valid = true;
  for (std::size_t percent = format.find('%'); percent != std::string_view::npos;
       percent = format.find('%')) {
    text += format.substr(0, percent);
    const std::string_view from_percent = format.substr(percent);
    format.remove_prefix(percent + 1);
    if (take(format, '%')) {
      text += '%';
    } else if (!formatter.convert(format)) {
      text += from_percent.substr(0, from_percent.size() - format.size());
      valid = false;
    }
  }
  text += format;
  return valid;
}

}  // namespace kernscope::core::emulator
