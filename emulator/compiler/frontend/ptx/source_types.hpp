#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/compiler/frontend/ptx/emit/module_scope.hpp"

namespace kernscope::core::emulator::ptx {

/// Follows the source's types through the address arithmetic of one function of a -G build, statement by
/// statement. That shows which addresses come from a member array, and which stores assign a plain number.
class SourceTypes {
 public:
  SourceTypes(ModuleScope& module, const Function& function);

  void mark(const LineMark& mark);
  /// Fills in what the emitter needs to know of its instruction, and notes what that leaves in its register.
  void follow(Emitter& emitter);

 private:
  /// An address that lies `offset` bytes from the start of one of an array of `type`.
  struct Place {
    const DebugType* type = nullptr;
    std::int64_t offset = 0;
  };

  /// A member array that a place lies in.
  struct Candidate {
    const DebugType::Field* field;
    const DebugType* record;
    std::int64_t offset;  ///< Of the place, in the array.
  };

  /// The number or pointer at a place, or null. Adds the arrays on the way there, outermost first.
  static const DebugType* descend(Place place, std::vector<Candidate>& arrays);

  void find_arguments(const Function& function);
  [[nodiscard]] Place place_of(const Operand& operand) const;
  [[nodiscard]] bool is_named(const Candidate& array, bool with_subscript) const;
  void hold(Emitter& emitter, const Operand& base, const Candidate& array);
  Place index(Emitter& emitter, const Operand& base, const Operand& step);
  void decay(Emitter& emitter, const Operand& base, std::int64_t step, const DebugType& pointee);
  Place derive(Emitter& emitter);
  void follow_store(Emitter& emitter);

  ModuleScope& module_;
  const SourceDeclarations::FunctionTypes* types_ = nullptr;  ///< Null if nothing is known.
  std::map<std::int64_t, const SourceDeclarations::Local*> locals_;
  std::map<const Instruction*, const DebugType*> arguments_;  ///< What the callee's parameter points to.
  std::map<std::string, Place> places_;                       ///< By register or parameter.
  std::map<std::string, std::uint64_t> strides_;              ///< Of registers that hold a scaled index.
  std::set<const Instruction*> copying_;                      ///< These have no types.
  std::string statement_;
};

}  // namespace kernscope::core::emulator::ptx
