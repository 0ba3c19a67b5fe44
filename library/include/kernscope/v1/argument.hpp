#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "kernscope/v1/array.hpp"

namespace kernscope::v1 {

/// Local memory for each group: `Local{256, type_of<float>()}`, or `local<float>(256)`.
struct Local {
  std::uint64_t count = 0;
  Type type;
};

template <Element T>
Local local(std::uint64_t count) {
  return {count, type_of<T>()};
}

namespace detail {

struct ArgumentState;

template <class T>
inline constexpr bool kIsStdArray = false;
template <class T, std::size_t N>
inline constexpr bool kIsStdArray<std::array<T, N>> = true;

/// A std::array is a vector or a struct, and any other range is host memory.
template <class T>
concept PlainValue = Element<T> && (kIsStdArray<T> || !std::ranges::range<T>) && !std::same_as<T, Local>;

}  // namespace detail

/// What a parameter is given. Numbers are cast to the parameter's type.
class Argument : public detail::Handle<const detail::ArgumentState> {
 public:
  explicit Argument(std::shared_ptr<const detail::ArgumentState> state) : Handle(std::move(state)) {}
  template <detail::PlainValue T>
  Argument(const T& value) : Argument(type_of<T>(), std::as_bytes(std::span(&value, 1)), false) {}
  Argument(const AnyArray& array);
  Argument(Local memory);
  Argument(std::nullptr_t);
  /// Only as a default. It is copied now, and uploaded once, at the first launch.
  template <Element T>
  Argument(const std::vector<T>& values) : Argument(type_of<T>(), std::as_bytes(std::span(values)), true) {}

  /// The value as it was given. Throws InputError if that was not a T.
  template <detail::PlainValue T>
  [[nodiscard]] T value() const {
    T result{};
    read(type_of<T>(), std::as_writable_bytes(std::span(&result, 1)));
    return result;
  }
  /// Throws InputError if it is no array.
  template <Element T>
  [[nodiscard]] Array<T> array() const {
    return Array<T>(any_array());
  }

 private:
  Argument(Type type, std::span<const std::byte> bytes, bool is_host_array);
  void read(Type type, std::span<std::byte> to) const;
  [[nodiscard]] AnyArray any_array() const;
};

/// A named argument. Those without a name come first, in the order of the parameters.
Argument arg(const std::string& name, const Argument& value);

}  // namespace kernscope::v1
