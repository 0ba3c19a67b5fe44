#pragma once

#include <optional>
#include <span>

#include "kernscope/v1/array.hpp"
#include "library/src/engine.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::v1::detail {

/// A buffer of a back end, which is made when the first command needs it.
class Memory : Immovable {
 public:
  /// Throws LimitError if it is too large for the device.
  Memory(std::shared_ptr<Engine> engine, ArrayType type);
  /// A program's variable, which is neither counted nor freed.
  Memory(std::shared_ptr<Engine> engine, ArrayType type, BufferHandle variable);
  ~Memory();

  [[nodiscard]] const std::shared_ptr<Engine>& engine() const { return engine_; }
  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] const ArrayType& type() const { return type_; }
  [[nodiscard]] bool is_variable() const { return is_variable_; }

  // Only for commands.
  [[nodiscard]] bool was_used() const { return handle_.has_value(); }
  BufferHandle handle();
  void write(std::uint64_t offset, std::span<const std::byte> data);
  void read(std::uint64_t offset, std::span<std::byte> data);
  void copy(std::uint64_t offset, Memory& from, std::uint64_t from_offset, std::uint64_t size);

 private:
  std::shared_ptr<Engine> engine_;
  ArrayType type_;
  std::uint64_t bytes_;
  std::uint64_t id_;
  bool is_variable_ = false;
  std::optional<BufferHandle> handle_;
};

struct ArrayState {
  BackendPointer backend;
  std::shared_ptr<Memory> memory;
  Type type;
  Shape shape;
  std::vector<std::int64_t> strides;  ///< In elements.
  std::uint64_t offset = 0;           ///< In bytes.

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::uint64_t bytes() const { return size() * type.size; }
  [[nodiscard]] bool is_row_major() const;
  [[nodiscard]] bool is_column_major() const;
};

std::vector<std::int64_t> row_major_strides(const Shape& shape);

inline AnyArray array_of(ArrayState state) {
  AnyArray array(std::make_shared<const ArrayState>(std::move(state)));
  return array;
}

/// All of `memory`, row-major.
AnyArray whole_array(const BackendPointer& backend, std::shared_ptr<Memory> memory, Type type,
                     const Shape& shape);

/// Throws InputError unless the array has that axis. A negative one counts from the last.
std::size_t checked_axis(const ArrayState& array, int axis);

/// The array's memory as one row of its elements, without the bytes after the last whole one.
AnyArray underlying(const ArrayState& array);

}  // namespace kernscope::v1::detail
