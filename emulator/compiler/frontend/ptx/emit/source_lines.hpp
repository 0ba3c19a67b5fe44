#pragma once

#include <llvm/IR/DIBuilder.h>

#include <map>
#include <vector>

#include "emulator/compiler/frontend/ptx/dwarf/inlined_calls.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// Turns `.loc` into debug locations in the user's own files. Code that has none, being all the toolkit's,
/// takes that of its call when it is inlined.
class SourceLines {
 public:
  SourceLines(const Module& module, llvm::Module& ir);

  void enter(const Function& function);
  void mark(const LineMark& mark);
  void pass(const Label& label);
  /// Of an instruction of the current function, after the marks so far. May be null.
  llvm::DILocation* location_of(Position position);
  /// Whether it is the number of a `.file` that is not the toolkit's.
  [[nodiscard]] bool is_users(unsigned file) const {
    return is_system_.contains(file) && !is_system_.at(file);
  }
  /// Whether the marks so far lead into one of the toolkit's headers.
  [[nodiscard]] bool is_in_toolkit() const { return is_in_toolkit_; }
  [[nodiscard]] bool is_in_group_collective() const { return is_in_toolkit_ && is_in_group_collective_; }

 private:
  struct Frame {
    SourcePoint point;
    std::string function;
  };

  llvm::DILocation* make(const std::string& function, const std::string& file, unsigned line, unsigned column,
                         llvm::DILocation* caller);
  /// `frames` are outermost first.
  llvm::DILocation* locate(const std::vector<Frame>& frames, bool with_system_headers);

  void move_to(const std::vector<Frame>& frames);

  const Module& module_;
  llvm::LLVMContext& context_;
  llvm::DIBuilder builder_;
  std::map<std::string, std::string> source_names_;
  std::map<unsigned, bool> is_system_;
  std::map<std::string, std::vector<InlinedCall>> inlined_calls_;
  const Function* function_ = nullptr;
  bool uses_ptx_lines_ = false;
  bool is_in_toolkit_ = false;
  bool is_in_group_collective_ = false;
  std::map<SourcePoint, std::vector<Frame>> latest_;
  std::vector<InlinedCall> open_calls_;
  llvm::DILocation* current_ = nullptr;
};

}  // namespace kernscope::core::emulator::ptx
