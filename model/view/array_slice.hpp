#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "model/view/buffer_contents.hpp"

namespace kernscope::core {

/// Some of an array's scalars, chosen as in NumPy. A vector's components are one more axis.
///
/// It refers to the contents. Calls that change it throw InputError if they do not fit.
class ArraySlice {
 public:
  struct Axis {
    std::uint64_t count = 0;
    std::int64_t stride = 1;  ///< In stored scalars.

    bool is_component = false;
  };

  /// Values that follow each other in the slice.
  struct Run {
    std::uint64_t position = 0;
    std::int64_t first = 0;
    std::int64_t stride = 1;
    std::span<const double> values;
    std::span<const bool> written;

    [[nodiscard]] std::uint64_t component(std::size_t index) const {
      return first + stride * static_cast<std::int64_t>(index);
    }
  };

  explicit ArraySlice(const BufferContents& contents) : contents_(contents) { set_type(contents.array.type); }

  // These two start again from the whole array.
  /// The same bytes as other elements; the last axis grows or shrinks.
  void reinterpret(ElementType element);
  /// Such as "64,-1".
  void reshape(std::string_view sizes);
  /// Such as "[2, ::4]", "[-1][3:]" or "[..., 0]".
  void select(std::string_view subscripts);

  [[nodiscard]] const ArrayType& type() const { return type_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] std::uint64_t size() const;
  /// Goes over all values in order, much faster than asking for each.
  void scan(const std::function<void(const Run&)>& visit) const;

  // These take a position in the slice, counted row by row.
  [[nodiscard]] std::uint64_t component(std::uint64_t position) const;
  [[nodiscard]] const std::byte* stored(std::uint64_t position) const;
  [[nodiscard]] bool is_written(std::uint64_t position) const;
  [[nodiscard]] double value(std::uint64_t position) const;
  [[nodiscard]] std::string text(std::uint64_t position) const;
  /// In the whole array, such as "[2][5]".
  [[nodiscard]] std::string subscript(std::uint64_t position) const {
    return type_.subscript(component(position));
  }

 private:
  void set_type(ArrayType type);

  /// Returns whether the axis stays.
  bool narrow(Axis& axis, std::string_view subscript);

  const BufferContents& contents_;
  ArrayType type_;
  std::int64_t start_ = 0;
  std::vector<Axis> axes_;
};

/// Splits "out[2:4]" into the name and the subscripts. Either may be empty.
std::pair<std::string, std::string> split_subscripts(std::string_view text);

}  // namespace kernscope::core
