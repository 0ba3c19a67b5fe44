#include "emulator/abi/matrix_forms.hpp"

#include <initializer_list>

namespace kernscope::core::emulator::matrix {
namespace {

constexpr std::uint32_t kProductBit = 1U << 31;

/// Fields go in from the lowest bit up. A size is kept as the number of times that its least value doubles.
class Packer {
 public:
  template <class Field>
  void operator()(Field field, unsigned bits) {
    form |= static_cast<std::uint32_t>(field) << used_;
    used_ += bits;
  }
  void size(unsigned value, unsigned least, unsigned bits) { (*this)(std::countr_zero(value / least), bits); }

  std::uint32_t form = 0;

 private:
  unsigned used_ = 0;
};

struct Unpacker {
  template <class Field>
  void operator()(Field& field, unsigned bits) {
    field = static_cast<Field>(form & ((1U << bits) - 1));
    form >>= bits;
  }
  void size(unsigned& value, unsigned least, unsigned bits) {
    (*this)(value, bits);
    value = least << value;
  }

  std::uint32_t form;
};

template <class Coder>
Coder code(Coder coder, Product& product) {
  coder.size(product.size.m, 8, 2);
  coder.size(product.size.n, 8, 2);
  coder.size(product.size.k, 4, 3);
  for (Element* element : {&product.a, &product.b, &product.c, &product.d}) coder(*element, 4);
  for (bool* flag : {&product.is_wmma, &product.a_is_column_major, &product.b_is_row_major,
                     &product.saturates, &product.exclusive_or}) {
    coder(*flag, 1);
  }
  coder(product.rounding, 2);
  return coder;
}

template <class Coder>
Coder code(Coder coder, TileMove& move) {
  coder(move.kind, 2);
  coder(move.tiles, 4);
  coder(move.transposes, 1);
  return coder;
}

template <class Operation>
std::uint32_t pack(Operation operation) {
  return code(Packer(), operation).form;
}

template <class Operation>
Operation unpack(std::uint32_t form) {
  Operation operation;
  code(Unpacker{form}, operation);
  return operation;
}

}  // namespace

std::uint32_t form_of(const Product& product) { return pack(product) | kProductBit; }
std::uint32_t form_of(const TileMove& move) { return pack(move); }

bool is_product(std::uint32_t form) { return (form & kProductBit) != 0; }
Product product_of(std::uint32_t form) { return unpack<Product>(form); }
TileMove tile_move_of(std::uint32_t form) { return unpack<TileMove>(form); }

}  // namespace kernscope::core::emulator::matrix
