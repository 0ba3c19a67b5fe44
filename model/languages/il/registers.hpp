#pragma once

#include <functional>

#include "model/languages/il/declarations.hpp"
#include "model/languages/il/operand.hpp"
#include "model/languages/il/unwritten.hpp"
#include "model/languages/translation/code_writer.hpp"

namespace kernscope::core::il {

/// Makes the code that reads and writes registers, a component at a time, and keeps track of what is used.
class Registers {
 public:
  /// Gives the code of a component's bits.
  using Components = std::function<std::string(unsigned component)>;

  /// With `defers_outputs`, they wait in variables until the kernel ends, since it may yet discard them.
  Registers(const Declarations& declarations, CodeWriter& code, bool defers_outputs)
      : declarations(declarations), code(code), defers_outputs_(defers_outputs) {}

  /// What follows is for this statement.
  void start(const Statement& next);
  [[nodiscard]] const Statement& statement() const { return *statement_; }
  [[nodiscard]] Operand source(std::size_t operand) const;
  [[nodiscard]] Operand destination() const;

  /// A component after the swizzle and the modifiers, as the letters of `Arithmetic::sources` ask.
  std::string read(const Operand& operand, unsigned component, char type);
  /// Reads all components before it writes any. `before` is code that they need, such as a declaration.
  void write(const Operand& operand, const Components& components, const std::string& before = "");
  /// The same, to the words from the pointer `first` on.
  void store(const std::string& first, const Operand& mask, const Components& components,
             const std::string& before = "");
  void flush_outputs();

  const Declarations& declarations;
  CodeWriter& code;
  UnwrittenReads unwritten;
  std::map<std::string, Bank> used;
  std::set<std::string> written;  ///< Of g[] and the outputs.
  bool has_doubles = false;

 private:
  std::string place_of(const Operand& operand);
  std::string raw(const Operand& operand, unsigned component);
  std::string with_arithmetic(const Operand& operand, unsigned component);
  std::string bits(const Operand& operand, unsigned component, char type);
  void write_each(const Operand& mask, const Components& components, const std::string& before,
                  const std::function<std::string(unsigned component, const std::string& value)>& assign);

  const Statement* statement_ = nullptr;
  bool defers_outputs_;
};

/// The code that the registers' own depends on.
std::string_view register_macros();

}  // namespace kernscope::core::il
