#include <fmt/format.h>

#include <bit>

#include "model/languages/ptx/constants.hpp"
#include "model/languages/ptx/grammar.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::ptx {
namespace {

/// The format in which a variable of `type` holds a floating-point constant.
std::optional<Scalar> float_format(Type type) {
  if (type == Type::F16) return Scalar::F16;
  if (type == Type::BF16) return Scalar::BF16;
  if (type == Type::F32 || type == Type::B32) return Scalar::F32;
  if (type == Type::F64 || type == Type::B64) return Scalar::F64;
  return std::nullopt;
}

class InitialiserReader {
 public:
  InitialiserReader(Reader& reader, Variable& variable)
      : reader_(reader),
        variable_(variable),
        scalar_size_(bits_of(variable.type) / 8),
        extents_(variable.shape) {
    if (variable.components > 1) extents_.push_back(variable.components);
    strides_.assign(extents_.size(), scalar_size_);
    for (std::size_t axis = extents_.size(); axis > 1; --axis) {
      strides_[axis - 2] = strides_[axis - 1] * extents_[axis - 1];
    }
  }

  void read() {
    if (extents_.empty()) {
      read_scalar(0);
      return;
    }
    const bool open_ended = extents_[0] == 0;
    if (open_ended) extents_[0] = kMaxBufferBytes / strides_[0];
    const std::uint64_t length = read_list(0, 0);
    if (open_ended) variable_.shape[0] = length;
  }

 private:
  /// Gives the number of items on `axis` that were begun. As in C, inner braces may be left out.
  std::uint64_t read_list(std::size_t axis, std::uint64_t start) {
    const std::uint64_t stride = strides_[axis];
    std::uint64_t used = 0;
    reader_.expect("{");
    if (reader_.accept("}")) return 0;
    do {
      if (used >= extents_[axis] * stride) {
        reader_.fail(reader_.peek().at,
                     fmt::format("there are more values than '{}' has room for", variable_.name));
      }
      if (reader_.sees("{") && axis + 1 < extents_.size() && used % stride == 0) {
        read_list(axis + 1, start + used);
        used += stride;
      } else {
        read_scalar(start + used);
        used += scalar_size_;
      }
    } while (reader_.accept(","));
    if (!reader_.accept("}")) reader_.fail_expected("',' or '}'");
    return (used + stride - 1) / stride;
  }

  void read_scalar(std::uint64_t offset) {
    const Position at = reader_.peek().at;
    if (!reader_.afford(offset + scalar_size_ - variable_.initial.size())) {
      reader_.fail(at, fmt::format("the initialiser of '{}' leaves gaps that are too large", variable_.name));
    }
    variable_.initial.resize(offset + scalar_size_);
    if (reader_.sees(Token::Kind::Integer) && reader_.peek_second().text == "(") {
      read_masked(offset);
    } else if (sees_name(reader_)) {
      if (scalar_size_ != 4 && scalar_size_ != 8) {
        reader_.fail(at, fmt::format("an address does not fit in .{}", name_of(variable_.type)));
      }
      variable_.pointers.push_back(read_pointer(offset));
    } else {
      store(at, read_constant(reader_), &variable_.initial[offset]);
    }
  }

  void read_masked(std::uint64_t offset) {
    const Token mask = reader_.take();
    const unsigned byte = std::countr_zero(mask.bits) / 8;
    if (mask.bits == 0 || mask.bits >> 8 * byte != 0xff) {
      reader_.fail(mask.at, "a mask must select one whole byte, as 0xFF00 does");
    }
    reader_.expect("(");
    if (sees_name(reader_)) {
      Relocation pointer = read_pointer(offset);
      pointer.size = 1;
      pointer.byte = byte;
      variable_.pointers.push_back(std::move(pointer));
    } else {
      store_bits(&variable_.initial[offset], read_integer(reader_) >> 8 * byte, 1);
    }
    reader_.expect(")");
  }

  Relocation read_pointer(std::uint64_t offset) {
    Relocation pointer{.at = offset, .size = scalar_size_, .symbol = reader_.name("a name")};
    if (pointer.symbol == "generic" && reader_.accept("(")) {
      pointer.generic = true;
      pointer.symbol = reader_.name("a variable's name");
      reader_.expect(")");
    }
    pointer.addend = static_cast<std::int64_t>(read_offset(reader_));
    return pointer;
  }

  void store(Position at, const Constant& value, std::byte* to) const {
    const std::optional<Scalar> format = float_format(variable_.type);
    // Copying the bits keeps a NaN's payload.
    const bool exact = (value.kind == Constant::Kind::Single && format == Scalar::F32) ||
                       (value.kind == Constant::Kind::Double && format == Scalar::F64);
    if (exact || (value.is_integer() && (!format || kUntyped.has(variable_.type)))) {
      store_bits(to, value.bits, scalar_size_);
    } else if (format) {
      store_float(*format, value.to_double(), to);
    } else {
      reader_.fail(at,
                   fmt::format("a floating-point constant cannot initialise .{}", name_of(variable_.type)));
    }
  }

  Reader& reader_;
  Variable& variable_;
  unsigned scalar_size_;
  Shape extents_;
  Shape strides_;
};

}  // namespace

void store_bits(std::byte* to, std::uint64_t bits, unsigned size) {
  for (unsigned i = 0; i < size; ++i, bits >>= 8) to[i] = static_cast<std::byte>(bits);
}

void read_initialiser(Reader& reader, Variable& variable) {
  if (variable.type == Type::Handle) {
    // A sampler's fields matter only to texture instructions, which are refused.
    reader.skip_group("{", "}");
    return;
  }
  if (variable.external || (variable.space != StateSpace::Global && variable.space != StateSpace::Constant)) {
    reader.fail(variable.at, "only a .global or .const variable that is not .extern may have an initialiser");
  }
  InitialiserReader(reader, variable).read();
}

}  // namespace kernscope::core::ptx
