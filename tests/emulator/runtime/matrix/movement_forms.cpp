#include <fmt/format.h>

#include <algorithm>

#include "tests/emulator/runtime/matrix/forms.hpp"

namespace kernscope::core::test::matrix {
namespace {

// A region has room for a matrix, and then for each lane's registers.
constexpr unsigned kMatrixBytes = 2048;
constexpr unsigned kLaneBytes = 32;

std::string with_registers(const Registers& registers, const std::string& space, bool gives_registers,
                           const std::string& instruction) {
  return fmt::format("mad.wide.u32 %at, %lane, {}, %base;\nadd.u64 %at, %at, {};\n", kLaneBytes,
                     kMatrixBytes) +
         (gives_registers ? instruction + store_registers(registers, space)
                          : load_registers(registers, space) + instruction);
}

struct Matrix {
  char role;
  std::string shape;
  std::string type;
  unsigned rows;
  unsigned columns;
};

std::vector<Matrix> wmma_matrices() {
  std::vector<Matrix> matrices;
  using Names = std::vector<std::string>;
  const auto add = [&](unsigned m, unsigned n, unsigned k, const Names& factors, const Names& sums) {
    const std::string shape = fmt::format("m{}n{}k{}", m, n, k);
    for (const std::string& type : factors)
      matrices.insert(matrices.end(), {{'a', shape, type, m, k}, {'b', shape, type, k, n}});
    for (const std::string& type : sums)
      matrices.insert(matrices.end(), {{'c', shape, type, m, n}, {'d', shape, type, m, n}});
  };
  for (const unsigned m : {8, 16, 32})
    add(m, 256 / m, 16, {"f16", "bf16", "s8", "u8"}, {"f16", "f32", "s32"});
  add(16, 16, 8, {"tf32"}, {"f32"});
  add(8, 8, 4, {"f64"}, {"f64"});
  add(8, 8, 32, {"s4", "u4"}, {"s32"});
  add(8, 8, 128, {"b1"}, {"s32"});
  return matrices;
}

/// The start and the stride are both off by `padding` bytes; without any, the stride is left out.
Form wmma_form(const Matrix& matrix, bool by_rows, const std::string& space, unsigned padding) {
  const unsigned bits = bits_in(matrix.type);
  const bool loads = matrix.role != 'd';
  const bool repeats = matrix.type == "f16" && matrix.role <= 'b';
  const Registers registers{matrix.type, repeats ? 8 : matrix.rows * matrix.columns * bits / 1024};
  const std::string name =
      fmt::format("wmma.{}.{}.sync.aligned.{}.{}{}.{}", loads ? "load" : "store", matrix.role,
                  by_rows ? "row" : "col", matrix.shape, space, matrix.type);
  const std::string stride =
      padding == 0 ? "" : fmt::format(", {}", (by_rows ? matrix.columns : matrix.rows) + padding * 8 / bits);
  const std::string address = fmt::format("[%base+{}]", padding);
  const std::string list = register_list(registers);
  return {name, with_registers(registers, space, loads,
                               fmt::format("{} {}, {}{};\n", name, loads ? list : address,
                                           loads ? address : list, stride))};
}

template <class Filter, class Padding>
std::vector<Form> wmma_forms(const std::string& space, Filter is_wanted, Padding padding_of) {
  std::vector<Form> forms;
  for (const Matrix& matrix : wmma_matrices()) {
    for (const bool by_rows : {true, false}) {
      const bool exists = bits_in(matrix.type) >= 8 || by_rows == (matrix.role == 'a');
      if (exists && is_wanted(matrix)) forms.push_back(wmma_form(matrix, by_rows, space, padding_of(matrix)));
    }
  }
  return forms;
}

/// Less than the ISA asks for, to show that the GPU gets by with it.
unsigned least_global_padding(const Matrix& matrix) {
  return std::max(4U, bits_in(matrix.type) / (matrix.role <= 'b' ? 8 : 4));
}

std::vector<Form> tile_forms() {
  std::vector<Form> forms;
  // The rows are far apart and out of order.
  const std::string row = "xor.b32 %b32_8, %lane, 13;\nmad.wide.u32 %row, %b32_8, 48, %base;\n";
  for (const unsigned count : {1, 2, 4}) {
    const Registers registers{"b32", count};
    for (const std::string order : {"", ".trans"}) {
      const std::string modifiers = fmt::format("matrix.sync.aligned.m8n8.x{}{}.shared.b16", count, order);
      const std::string list = register_list(registers);
      forms.push_back(
          {"ld" + modifiers, row + with_registers(registers, ".shared", true,
                                                  fmt::format("ld{} {}, [%row];\n", modifiers, list))});
      forms.push_back(
          {"st" + modifiers, row + with_registers(registers, ".shared", false,
                                                  fmt::format("st{} [%row], {};\n", modifiers, list))});
    }
  }
  const std::string move = "movmatrix.sync.aligned.m8n8.trans.b16";
  const Registers word{"b32", 1};
  forms.push_back({move, with_registers(word, ".shared", true,
                                        load_registers(word, ".shared") + move + " %b32_0, %b32_0;\n")});
  return forms;
}

}  // namespace

std::vector<Family> movement_families() {
  constexpr unsigned kRegionBytes = kMatrixBytes + 32 * kLaneBytes;
  // All forms are tried in global memory. As each takes time to compile, other spaces get those that differ.
  const auto any = [](const Matrix&) { return true; };
  const auto square_halves = [](const Matrix& matrix) {
    return matrix.type == "f16" && matrix.shape == "m16n16k16";
  };
  const auto one_of_each_width = [&](const Matrix& matrix) {
    return matrix.role <= 'b' ? matrix.type != "bf16" && matrix.type[0] != 'u' : square_halves(matrix);
  };
  const auto padded_factors = [](const Matrix& matrix) { return matrix.role <= 'b' ? 16 : 0; };
  return {
      {"GlobalFragments", wmma_forms(".global", any, least_global_padding), kRegionBytes},
      {"GenericFragments", wmma_forms("", square_halves, [](const Matrix&) { return 0; }), kRegionBytes},
      {"SharedFragments", wmma_forms(".shared", one_of_each_width, padded_factors), kRegionBytes, 1, true},
      {"Tiles", tile_forms(), kRegionBytes, 1, true}};
}

}  // namespace kernscope::core::test::matrix
