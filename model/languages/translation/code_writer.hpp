#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <string_view>

namespace kernscope::core {

/// Writes OpenCL C in which every line counts as a line of the user's file.
class CodeWriter {
 public:
  /// What is written from now on belongs to this line.
  void at(unsigned line) { line_ = line; }

  /// Indents by the braces that start and end the lines.
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add_line(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  /// Takes over lines that were written for the inside of the present block.
  void append(const CodeWriter& inner);
  /// A writer for such lines.
  [[nodiscard]] static CodeWriter for_body();

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] unsigned depth() const { return depth_; }

 private:
  void add_line(std::string_view code);

  std::string text_;
  unsigned line_ = 1;
  unsigned next_line_ = 0;  ///< What the compiler would take the next line for.
  unsigned depth_ = 0;
};

/// Hands out identifiers that are as close to the user's names as OpenCL C allows.
class Identifiers {
 public:
  Identifiers() = default;
  /// `taken` are those that the generated code uses for its own ends.
  explicit Identifiers(std::set<std::string> taken) : taken_(std::move(taken)) {}

  std::string claim(std::string_view wish);

 private:
  std::set<std::string> taken_;
};

}  // namespace kernscope::core
