#include <fmt/format.h>

#include "tests/emulator/runtime/matrix/forms.hpp"
#include "tests/emulator/runtime/matrix/operands.hpp"

namespace kernscope::core::test::matrix {
namespace {

struct Size {
  unsigned m;
  unsigned n;
  unsigned k;

  [[nodiscard]] std::string name() const { return fmt::format("m{}n{}k{}", m, n, k); }
};

using Names = std::vector<std::string>;
using Sizes = std::vector<Size>;
using Forms = std::vector<Form>;

/// D has registers of its own: where wmma takes two instructions, ptxas lets the first overwrite a factor.
constexpr unsigned kFirstResult = 32;
const Names kLayouts{"row.row", "row.col", "col.row", "col.col"};
const Sizes kWmmaSizes{{16, 16, 16}, {8, 32, 16}, {32, 8, 16}};

Registers holding(unsigned elements, const std::string& type) {
  return {type, elements * bits_in(type) / 1024};
}

Form product(const std::string& name, const Registers& d, const Registers& a, const Registers& b,
             const Registers& c) {
  const unsigned before_c = a.words + b.words;
  return {name,
          fmt::format("mad.wide.u32 %at, %lane, {}, %base;\n{}{}{}{} {}, {}, {}, {};\n{}", kOperandBytes,
                      load_registers(a, ".global"), load_registers(b, ".global", a.words),
                      load_registers(c, ".global", before_c), name, register_list(d, kFirstResult),
                      register_list(a), register_list(b, a.words), register_list(c, before_c),
                      store_registers(d, ".global", kFirstResult)),
          {a, b, c}};
}

Form product(const std::string& name, Size size, const std::string& sum, const std::string& a,
             const std::string& b) {
  const Registers sums = holding(size.m * size.n, sum);
  return product(name, sums, holding(size.m * size.k, a), holding(size.n * size.k, b), sums);
}

/// For every pair of `factors`.
void add_mma(Forms& forms, const Sizes& sizes, const Names& factors, const std::string& sum,
             const Names& endings = {""}) {
  for (const Size size : sizes) {
    for (const std::string& ending : endings) {
      for (std::size_t pair = 0; pair < factors.size() * factors.size(); ++pair) {
        const std::string& a = factors[pair / factors.size()];
        const std::string& b = factors[pair % factors.size()];
        forms.push_back(product(
            fmt::format("mma.sync.aligned.{0}.row.col.{1}.{2}.{3}.{1}{4}", size.name(), sum, a, b, ending),
            size, sum, a, b));
      }
    }
  }
}

void add_wmma(Forms& forms, const Sizes& sizes, const Names& layouts, const std::string& factor,
              const std::string& sum, const Names& options = {""}) {
  for (const Size size : sizes) {
    for (const std::string& layout : layouts) {
      for (const std::string& option : options) {
        forms.push_back(product(fmt::format("wmma.mma{0}.sync.aligned.{1}.{2}.{3}.{4}.{4}.{3}", option,
                                            layout, size.name(), sum, factor),
                                size, sum, factor, factor));
      }
    }
  }
}

Forms half_forms() {
  Forms forms;
  for (const std::string sum : {"f16", "f32"}) add_mma(forms, {{16, 8, 8}, {16, 8, 16}}, {"f16"}, sum);
  for (const std::string& layout : kLayouts) {
    for (const auto& [d, c] : {std::pair("f16", "f16"), {"f32", "f16"}, {"f32", "f32"}, {"f16", "f32"}}) {
      for (const Size size : kWmmaSizes) {
        forms.push_back(product(fmt::format("wmma.mma.sync.aligned.{}.{}.{}.{}", layout, size.name(), d, c),
                                holding(256, d), {"f16", 8}, {"f16", 8}, holding(256, c)));
      }
      if (bits_in(d) < bits_in(c)) continue;
      forms.push_back(product(fmt::format("mma.sync.aligned.m8n8k4.{}.{}.f16.f16.{}", layout, d, c),
                              holding(256, d), {"f16", 2}, {"f16", 2}, holding(256, c)));
    }
  }
  return forms;
}

Forms other_small_float_forms() {
  Forms forms;
  add_mma(forms, {{16, 8, 8}, {16, 8, 16}}, {"bf16"}, "f32");
  add_mma(forms, {{16, 8, 4}, {16, 8, 8}}, {"tf32"}, "f32");
  for (const std::string sum : {"f16", "f32"})
    add_mma(forms, {{16, 8, 16}, {16, 8, 32}}, {"e4m3", "e5m2"}, sum);
  add_wmma(forms, kWmmaSizes, kLayouts, "bf16", "f32");
  add_wmma(forms, {{16, 16, 8}}, kLayouts, "tf32", "f32");
  return forms;
}

Forms double_forms() {
  const Names roundings{"", ".rn", ".rz", ".rm", ".rp"};
  Forms forms;
  add_mma(forms, {{8, 8, 4}, {16, 8, 4}, {16, 8, 8}, {16, 8, 16}}, {"f64"}, "f64", roundings);
  add_wmma(forms, {{8, 8, 4}}, kLayouts, "f64", "f64", roundings);
  return forms;
}

Forms integer_forms() {
  const Names overflows{"", ".satfinite"};
  const Names bit_operations{".xor.popc", ".and.popc"};
  Forms forms;
  add_mma(forms, {{8, 8, 16}, {16, 8, 16}, {16, 8, 32}}, {"s8", "u8"}, "s32", overflows);
  add_mma(forms, {{8, 8, 32}, {16, 8, 32}, {16, 8, 64}}, {"s4", "u4"}, "s32", overflows);
  add_mma(forms, {{8, 8, 128}, {16, 8, 128}, {16, 8, 256}}, {"b1"}, "s32", bit_operations);
  for (const std::string factor : {"s8", "u8"})
    add_wmma(forms, kWmmaSizes, kLayouts, factor, "s32", overflows);
  for (const std::string factor : {"s4", "u4"})
    add_wmma(forms, {{8, 8, 32}}, {"row.col"}, factor, "s32", overflows);
  add_wmma(forms, {{8, 8, 128}}, {"row.col"}, "b1", "s32", bit_operations);
  return forms;
}

}  // namespace

std::vector<Family> product_families() {
  constexpr unsigned kRegionBytes = 32 * kOperandBytes;
  return {{"Halves", half_forms(), kRegionBytes, float_trials()},
          {"OtherSmallFloats", other_small_float_forms(), kRegionBytes, float_trials()},
          {"Doubles", double_forms(), kRegionBytes, float_trials()},
          {"Integers", integer_forms(), kRegionBytes, kIntegerTrials}};
}

}  // namespace kernscope::core::test::matrix
