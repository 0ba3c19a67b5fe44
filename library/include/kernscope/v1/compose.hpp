#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernscope/v1/kernel.hpp"

// Programs made of parts. Bodies are OpenCL C; signatures, typedefs and a preamble are generated.
namespace kernscope::v1 {

/// Declared by a type as a kernel spells it, by a default whose type it takes, or by both.
struct Parameter {
  enum class Space : std::uint8_t { Scalar, Global, Constant, Local, Private };

  template <class... Declaration>
  static Parameter scalar(const std::string& name, const Declaration&... declaration) {
    return {Space::Scalar, name, declaration...};
  }
  template <class... Declaration>
  static Parameter global(const std::string& name, const Declaration&... declaration) {
    return {Space::Global, name, declaration...};
  }
  template <class... Declaration>
  static Parameter constant(const std::string& name, const Declaration&... declaration) {
    return {Space::Constant, name, declaration...};
  }
  template <class... Declaration>
  static Parameter local(const std::string& name, const Declaration&... declaration) {
    return {Space::Local, name, declaration...};
  }
  /// Only for a function that is no kernel.
  static Parameter private_pointer(const std::string& name, const std::string& type) {
    return {Space::Private, name, type};
  }

  Parameter(Space in, std::string called, std::string of_type, std::optional<Argument> fallback = {});
  Parameter(Space in, std::string called, const Argument& fallback);
  /// The value also tells the space: an array is global, and `local<T>(count)` is local.
  Parameter(std::string called, const Argument& fallback);

  [[nodiscard]] Parameter read_only() const;
  /// A launch then demands a column-major array.
  [[nodiscard]] Parameter column_major() const;

  Space space;
  std::string name;
  std::string type;
  std::optional<Argument> value;
  bool is_read_only = false;
  bool is_column_major = false;
};

namespace detail {
std::string literal(Type type, const void* value);
}  // namespace detail

/// A substitution, a define or a typedef. A number becomes a literal that keeps its value.
struct Definition {
  Definition(std::string called, std::string meaning) : name(std::move(called)), text(std::move(meaning)) {}
  template <detail::Number T>
  Definition(std::string called, T value)
      : name(std::move(called)), text(detail::literal(type_of<T>(), &value)) {}

  std::string name;
  std::string text;
};

// With these initialisers, a caller may leave fields out and get no warning.
// NOLINTBEGIN(readability-redundant-member-init)
struct Function {
  std::string name;
  std::vector<Parameter> parameters = {};
  std::string body;
  std::string returns = "void";
  std::vector<Definition> substitutions = {};  ///< For each ${name} in this function.
  std::vector<Definition> defines = {};
  std::vector<Definition> typedefs = {};
  std::vector<Function> helpers = {};
};

struct KernelFunction {
  std::string name;
  std::vector<Parameter> parameters = {};
  std::string body;
  Shape global = {};
  Shape local = {};
  std::vector<Definition> substitutions = {};
  std::vector<Definition> defines = {};
  std::vector<Definition> typedefs = {};
  std::vector<Function> helpers = {};

  /// Builds it for the back end of its arrays, or else the default one, and launches it.
  template <std::convertible_to<Argument>... Arguments>
  Event operator()(const Arguments&... arguments) const {
    return (*this)(std::vector<Argument>{Argument(arguments)...});
  }
  Event operator()(const std::vector<Argument>& arguments) const;
};

struct Module {
  std::vector<Function> functions = {};
  std::vector<KernelFunction> kernels = {};
  std::vector<Definition> defines = {};
  std::vector<Definition> typedefs = {};

  [[nodiscard]] std::string source(Language language = Language::OpenCL) const;
};
// NOLINTEND(readability-redundant-member-init)

}  // namespace kernscope::v1
