#pragma once

#include <memory>

#include "emulator/compiler/frontend/ptx/dwarf/scopes.hpp"
#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::emulator::ptx {

/// Adds the marks of ir/debug_marks.hpp to one function while it is translated.
class DebugMarker : Immovable {
 public:
  virtual ~DebugMarker() = default;

  virtual void pass(const Label& label) = 0;
  /// Comes before the instruction's code, when the builder has its location.
  virtual void begin(const Instruction& instruction) = 0;
  /// Comes when the function is whole.
  virtual void finish() = 0;
};

/// For source lines and variables.
std::unique_ptr<DebugMarker> source_marker(FunctionScope& scope, const SourceBlocks& blocks);
/// For PTX's own instructions and registers.
std::unique_ptr<DebugMarker> register_marker(FunctionScope& scope);

}  // namespace kernscope::core::emulator::ptx
