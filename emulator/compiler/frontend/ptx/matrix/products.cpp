#include "emulator/compiler/frontend/ptx/matrix/products.hpp"

#include "emulator/compiler/frontend/ptx/matrix/operands.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using matrix::Dimensions;
using matrix::Element;
using matrix::Product;

/// Factors that go together, what they add up in, and their shapes.
struct Family {
  std::vector<Element> factors;
  std::vector<Element> sums;
  std::vector<Dimensions> mma_sizes;
  std::vector<Dimensions> wmma_sizes;
};

const std::vector<Family>& families() {
  using enum Element;
  static const std::vector<Dimensions> wide{{16, 16, 16}, {8, 32, 16}, {32, 8, 16}};
  static const std::vector<Family> all{
      {{F16}, {F16, F32}, {{8, 8, 4}, {16, 8, 8}, {16, 8, 16}}, wide},
      {{BF16}, {F32}, {{16, 8, 8}, {16, 8, 16}}, wide},
      {{TF32}, {F32}, {{16, 8, 4}, {16, 8, 8}}, {{16, 16, 8}}},
      {{F64}, {F64}, {{8, 8, 4}, {16, 8, 4}, {16, 8, 8}, {16, 8, 16}}, {{8, 8, 4}}},
      {{E4M3, E5M2}, {F16, F32}, {{16, 8, 16}, {16, 8, 32}}, {}},
      {{S8, U8}, {S32}, {{8, 8, 16}, {16, 8, 16}, {16, 8, 32}}, wide},
      {{S4, U4}, {S32}, {{8, 8, 32}, {16, 8, 32}, {16, 8, 64}}, {{8, 8, 32}}},
      {{B1}, {S32}, {{8, 8, 128}, {16, 8, 128}, {16, 8, 256}}, {{8, 8, 128}}},
  };
  return all;
}

bool is_known(const Product& product) {
  const bool mixes_sums = product.is_wmma || (product.is_fourfold() && product.d == Element::F32);
  if (product.c != product.d && !mixes_sums) return false;
  const bool has_any_layout = product.is_wmma ? bits_of(product.a) >= 8 : product.is_fourfold();
  if ((product.a_is_column_major || product.b_is_row_major) && !has_any_layout) return false;
  return llvm::any_of(families(), [&](const Family& family) {
    using llvm::is_contained;
    return is_contained(family.factors, product.a) && is_contained(family.factors, product.b) &&
           is_contained(family.sums, product.c) && is_contained(family.sums, product.d) &&
           is_contained(product.is_wmma ? family.wmma_sizes : family.mma_sizes, product.size);
  });
}

void take_types(Emitter& emitter, Product& product) {
  product.d = take_element(emitter);
  product.a = take_element(emitter);
  if (const std::optional<Element> b = take_optional_element(emitter)) {
    product.b = *b;
    product.c = take_element(emitter);
  } else if (product.is_wmma) {
    // With halves, wmma names only the types of D and C.
    product.c = std::exchange(product.a, Element::F16);
    product.b = Element::F16;
  } else {
    emitter.unsupported("a type is missing or unknown");
  }
}

void take_arithmetic(Emitter& emitter, Product& product) {
  if (product.a == Element::B1) {
    product.exclusive_or = emitter.take("xor");
    if (!(product.exclusive_or || emitter.take("and")) || !emitter.take("popc"))
      emitter.malformed("a product of single bits needs .xor.popc or .and.popc");
  } else if (is_integer(product.a)) {
    product.saturates = emitter.take("satfinite");
  } else if (product.a == Element::F64) {
    product.rounding =
        static_cast<matrix::Rounding>(emitter.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0));
  }
}

void emit_product(Emitter& emitter, bool is_wmma) {
  take_synchronisation(emitter);
  Product product{.size = take_shape(emitter), .is_wmma = is_wmma};
  product.a_is_column_major = take_column_major(emitter);
  product.b_is_row_major = !take_column_major(emitter);
  take_types(emitter, product);
  take_arithmetic(emitter, product);
  refuse_other_modifiers(emitter);
  if (!is_known(product)) emitter.unsupported("its shape, layouts and types do not go together");
  emitter.expect_operands(4);

  const matrix::ProductFragments fragments = fragments_of(product);
  Values inputs;
  for (const auto [index, fragment] : llvm::enumerate(std::array{fragments.a, fragments.b, fragments.c})) {
    const Values words = read_fragment(emitter, index + 1, fragment);
    inputs.append(words.begin(), words.begin() + fragment.distinct_words());
  }
  write_fragment(emitter, 0, fragments.d,
                 emitter.warp_op(WarpOp::Matrix, form_of(product), emitter.builder.getInt32(kWholeWarp),
                                 inputs, fragments.d.words));
}

}  // namespace

void emit_mma(Emitter& emitter) {
  if (emitter.take_one_of({"sp", "sp::ordered_metadata"}))
    emitter.unsupported("sparse matrices are not emulated");
  emit_product(emitter, false);
}

void emit_wmma_mma(Emitter& emitter) { emit_product(emitter, true); }

bool is_wmma_operand(matrix::Role role, Dimensions size, Element element) {
  return llvm::any_of(families(), [&](const Family& family) {
    return llvm::is_contained(family.wmma_sizes, size) &&
           llvm::is_contained(role == matrix::Role::Accumulator ? family.sums : family.factors, element);
  });
}

}  // namespace kernscope::core::emulator::ptx
