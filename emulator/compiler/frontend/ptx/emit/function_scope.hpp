#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "emulator/compiler/frontend/ptx/emit/depot.hpp"
#include "emulator/compiler/frontend/ptx/emit/module_scope.hpp"

namespace kernscope::core::emulator::ptx {

/// A register, parameter or variable. It has cells or memory; with neither it cannot be used.
struct Symbol {
  const Variable* variable = nullptr;
  llvm::SmallVector<llvm::AllocaInst*, 1> cells;  ///< A register's components, or a parameter's words.
  llvm::Value* memory = nullptr;

  [[nodiscard]] bool is_register() const { return variable->space == StateSpace::Register; }
};

/// The names inside one function, as they stand at the statement being translated.
class FunctionScope {
 public:
  FunctionScope(ModuleScope& module, const Function& source, llvm::Function& function);

  void open_block();
  void close_block() { current_ = current_->outer; }
  void declare(const Variable& variable);

  /// Null if there is none.
  Symbol* find(const std::string& name);
  [[nodiscard]] llvm::BasicBlock* find_label(const std::string& name) const;
  [[nodiscard]] const TargetList* find_targets(const std::string& name) const;

  /// A parameter's or register's value, for a call or a return.
  Values read_words(const Symbol& symbol);
  void write_words(const Symbol& symbol, llvm::ArrayRef<llvm::Value*> words);

  llvm::AllocaInst* carry_flag();
  /// Continues in a new block that nothing leads to.
  void end_block();

  ModuleScope& module;
  const Function& source;
  llvm::Function& function;
  Builder builder;
  llvm::BasicBlock* returning = nullptr;  ///< Where `ret` goes.
  std::optional<Depot> depot;

 private:
  struct Block {
    Block* outer = nullptr;
    std::unordered_map<std::string, Symbol> symbols;
    std::unordered_map<std::string, const Variable*> ranges;
    std::unordered_map<std::string, llvm::BasicBlock*> labels;
    std::unordered_map<std::string, const TargetList*> targets;
  };

  void find_labels();
  void receive_parameters();
  Symbol make_symbol(const Variable& variable, const std::string& name);
  llvm::AllocaInst* make_cell(llvm::Type* type, const Declaration& declaration);
  static const Variable* range_with(const Block& block, const std::string& name);

  Builder entry_;
  std::deque<Block> blocks_;  ///< In the order in which they open.
  std::size_t opened_ = 0;
  Block* current_ = nullptr;
  std::unordered_map<std::string, Symbol> globals_;
  std::set<std::string> address_taken_;
  llvm::AllocaInst* carry_ = nullptr;
};

}  // namespace kernscope::core::emulator::ptx
