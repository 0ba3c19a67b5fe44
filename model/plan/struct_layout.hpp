#pragma once

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// Lays out a struct argument field by field, as the kernel's compiler does if no attribute interferes.
class StructLayout {
 public:
  explicit StructLayout(Api api) : api_(api) {}

  /// One number fills a vector, and those of several elements make an array. Throws InputError.
  void add_numbers(const ElementType& type, const std::vector<Number>& numbers);
  /// Without a target it is null.
  void add_pointer(const std::optional<BufferReference>& target);
  void add_struct(const StructLayout& inner);

  /// With the padding at its end.
  [[nodiscard]] StructBytes value() const;

 private:
  /// Returns the new field's offset.
  std::size_t append(std::size_t size, std::size_t alignment);

  Api api_;
  StructBytes value_;
  std::size_t alignment_ = 1;
};

/// Two hexadecimal digits for each byte, with any white space between. Throws InputError.
Bytes parse_hex(std::string digits);

}  // namespace kernscope::core
