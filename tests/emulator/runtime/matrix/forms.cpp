#include "tests/emulator/runtime/matrix/forms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernscope::core::test::matrix {
namespace {

std::string register_type(const Registers& registers) {
  return registers.type == "f64" || registers.type == "f32" ? registers.type : "b32";
}

/// Up to 16 bytes at a time, as far as their alignment allows.
std::string move_registers(const Registers& registers, const std::string& space, unsigned first, bool loads) {
  const std::string type = register_type(registers);
  unsigned step = std::min(registers.words, 4U);
  while (first % step != 0) step /= 2;
  const unsigned lanes = type == "f64" ? step / 2 : step;
  const std::string modifiers =
      fmt::format("{}{}.{}", space, lanes > 1 ? fmt::format(".v{}", lanes) : "", type);
  std::string code;
  for (unsigned word = first; word < first + registers.words; word += step) {
    const std::string list = register_list({registers.type, step}, word);
    code += loads ? fmt::format("ld{} {}, [%at+{}];\n", modifiers, list, 4 * word)
                  : fmt::format("st{} [%at+{}], {};\n", modifiers, 4 * (word - first), list);
  }
  return code;
}

}  // namespace

unsigned bits_in(const std::string& type) {
  return type.starts_with('e') ? 8 : std::stoi(type.substr(type.find_first_of("123468")));
}

std::string register_list(const Registers& registers, unsigned first) {
  const std::string type = register_type(registers);
  std::vector<std::string> names;
  for (unsigned word = 0; word < registers.words; word += bits_in(type) / 32)
    names.push_back(fmt::format("%{}_{}", type, first + word));
  return fmt::format("{{{}}}", fmt::join(names, ", "));
}

std::string load_registers(const Registers& registers, const std::string& space, unsigned first) {
  return move_registers(registers, space, first, true);
}

std::string store_registers(const Registers& registers, const std::string& space, unsigned first) {
  return move_registers(registers, space, first, false);
}

const std::vector<Family>& all_families() {
  static const std::vector<Family> all = [] {
    std::vector<Family> families = product_families();
    std::ranges::move(movement_families(), std::back_inserter(families));
    return families;
  }();
  return all;
}

}  // namespace kernscope::core::test::matrix
