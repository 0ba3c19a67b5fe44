#include "tests/emulator/compiler/frontend/ptx/oracle/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>

#include "model/support/text.hpp"

namespace kernscope::core::oracle {
namespace {

/// Change the number with the hash or the operands.
constexpr std::string_view kFormat = "kernscope-oracle 1";
constexpr std::size_t kCasesShown = 4;

double value_of(std::uint64_t bits, int width, int fraction_bits) {
  const int top_exponent = (1 << (width - fraction_bits - 1)) - 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & top_exponent;
  const std::uint64_t leading = 1ULL << fraction_bits;
  const auto digits = static_cast<double>(bits % leading + (exponent > 0 ? leading : 0));
  const double size = std::ldexp(digits, std::max(exponent, 1) - top_exponent / 2 - fraction_bits);
  if (exponent == top_exponent) return NAN;
  return (bits >> (width - 1) & 1) != 0 ? -size : size;
}

/// Infinities, NaNs and the signs of zeros must be the same.
bool is_close(std::string_view kind, std::uint64_t expected, std::uint64_t actual, Tolerance tolerance) {
  if (expected == actual) return true;
  if (kind.ends_with("x2")) {
    kind.remove_suffix(2);
    return is_close(kind, expected & 0xffff, actual & 0xffff, tolerance) &&
           is_close(kind, expected >> 16, actual >> 16, tolerance);
  }
  static const std::map<std::string_view, int> fraction_bits{
      {"bf16", 7}, {"f16", 10}, {"f32", 23}, {"f64", 52}};
  const double left = value_of(expected, register_bits(kind), fraction_bits.at(kind));
  const double right = value_of(actual, register_bits(kind), fraction_bits.at(kind));
  return left != right && std::abs(left - right) <= tolerance.relative * std::abs(left) + tolerance.absolute;
}

/// Which of several .f64 NaNs comes out of an instruction depends on how the driver assigns registers, so in
/// those cases any NaN counts as the same one.
Words without_choice_of_nan(const Form& form, Words results) {
  const auto is_nan = [](std::uint64_t bits) { return std::isnan(std::bit_cast<double>(bits)); };
  if (std::ranges::count(form.operands, "f64") < 2 || form.results[0] != "f64") return results;
  const Words operands = make_operands(form.operands, form.cases());
  for (std::size_t i = 0; i < results.size(); ++i) {
    unsigned nans = 0;
    for (std::size_t at = i % form.cases(); at < operands.size(); at += form.cases())
      nans += is_nan(operands[at]) ? 1 : 0;
    if (nans > 1 && is_nan(results[i])) results[i] = UINT64_MAX;
  }
  return results;
}

}  // namespace

Recording read_recording(const std::filesystem::path& file) {
  std::ifstream stream(file);
  Recording recording;
  std::string line;
  if (!std::getline(stream, line) || line != kFormat || !std::getline(stream, recording.device))
    throw InputError(fmt::format("{} is not a recording in the format '{}'", file.string(), kFormat));
  while (std::getline(stream, line)) {
    const std::size_t tab = line.find('\t');
    Words& words = recording.results[line.substr(0, tab)];
    for (const std::string& word : split(line.substr(tab + 1), ' ')) {
      if (std::from_chars(word.data(), word.data() + word.size(), words.emplace_back(), 16).ec != std::errc())
        throw InputError(fmt::format("{}: '{}' is not a hexadecimal word", file.string(), word));
    }
  }
  return recording;
}

void write_recording(const std::filesystem::path& file, const Recording& recording) {
  std::ofstream stream(file);
  stream << kFormat << '\n' << recording.device << '\n';
  for (const auto& [name, words] : recording.results)
    stream << fmt::format("{}\t{:x}\n", name, fmt::join(words, " "));
  if (!stream.flush()) throw InputError("cannot write " + file.string());
}

Words digest(const Form& form, const Words& results) {
  if (form.tolerance) return results;
  const Words defined = without_choice_of_nan(form, results);
  return {std::accumulate(defined.begin(), defined.end(), std::uint64_t{0}, mix)};
}

std::string differences(const Form& form, const Words& recorded, const Words& results) {
  if (recorded.size() != results.size())
    return recorded == digest(form, results) ? "" : fmt::format("{}: the results differ\n", form.name());
  const Words expected = without_choice_of_nan(form, recorded);
  const Words actual = without_choice_of_nan(form, results);
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (form.tolerance ? !is_close(form.results[0], expected[i], actual[i], *form.tolerance)
                       : expected[i] != actual[i])
      wrong.push_back(i);
  }
  if (wrong.empty()) return "";
  std::string text = fmt::format("{}: {} results differ\n", form.name(), wrong.size());
  const Words operands = make_operands(form.operands, form.cases());
  const std::size_t shown = std::min(wrong.size(), kCasesShown);
  for (std::size_t n = 0; n < shown; ++n) {
    const std::size_t i = wrong[n * wrong.size() / shown];
    text += " ";
    for (std::size_t at = i % form.cases(); at < operands.size(); at += form.cases())
      text += fmt::format(" {:x}", operands[at]);
    text +=
        fmt::format(": result {} is {:x}, but {:x} on the GPU\n", i / form.cases(), results[i], recorded[i]);
  }
  return text;
}

}  // namespace kernscope::core::oracle
