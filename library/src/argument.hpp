#pragma once

#include <variant>

#include "kernscope/v1/argument.hpp"
#include "library/src/memory.hpp"

namespace kernscope::v1::detail {

struct PlainBytes {
  Type type;
  Bytes bytes;
};

/// A default in host memory, with its copy on each back end that has needed it.
class HostArray {
 public:
  explicit HostArray(PlainBytes values) : values_(std::move(values)) {}

  [[nodiscard]] Type type() const { return values_.type; }
  AnyArray on(const BackendPointer& backend);

 private:
  struct Upload {
    std::weak_ptr<BackendState> backend;
    std::shared_ptr<Memory> memory;
  };

  PlainBytes values_;
  std::mutex mutex_;
  std::vector<Upload> uploads_;
};

struct ArgumentState {
  std::string name;  ///< Empty for a positional one.
  std::variant<PlainBytes, AnyArray, std::shared_ptr<HostArray>, Local, std::nullptr_t> value;

  [[nodiscard]] HostArray* host_array() const;
  /// Of the value or the elements; nothing for null.
  [[nodiscard]] std::optional<Type> type() const;
  /// "an array of float"
  [[nodiscard]] std::string describe() const;
};

}  // namespace kernscope::v1::detail
