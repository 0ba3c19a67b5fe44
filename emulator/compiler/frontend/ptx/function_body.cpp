#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/frontend/ptx/debug_marker.hpp"
#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "emulator/compiler/frontend/ptx/source_types.hpp"
#include "emulator/compiler/frontend/ptx/steps.hpp"
#include "emulator/compiler/frontend/ptx/variable_scopes.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

class BodyTranslator {
 public:
  BodyTranslator(ModuleScope& module, const Function& source, const SourceBlocks& blocks)
      : lines_(module.lines),
        scope_(module, source, *module.find_function(source.name)->function),
        builder_(scope_.builder),
        types_(module, source),
        scope_changes_(find_scope_changes(source, module.declarations.locals_of(source))) {
    if (module.program.source_map)
      marker_ = module.module.files.empty() ? register_marker(scope_) : source_marker(scope_, blocks);
  }

  void run() {
    const Function& source = scope_.source;
    lines_.enter(source);
    if (source.cluster)
      refuse_if_reached(builder_, "the kernel demands a cluster launch, which is not supported");
    for (const Statement& statement : source.body) std::visit(*this, statement);
    continue_in(scope_.returning);
    give_results();
    // A refusal can leave blocks unfinished.
    for (llvm::BasicBlock& block : scope_.function) {
      if (block.getTerminator() == nullptr) Builder(&block).CreateUnreachable();
    }
    if (marker_) marker_->finish();
    llvm::EliminateUnreachableBlocks(scope_.function);
    // Unoptimised code has a label for nearly every line.
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(llvm::drop_begin(scope_.function, 2)))
      llvm::MergeBlockIntoPredecessor(&block);
  }

  void operator()(const OpenScope& /*brace*/) { scope_.open_block(); }
  void operator()(const CloseScope& /*brace*/) { scope_.close_block(); }
  void operator()(const Variable& variable) { scope_.declare(variable); }
  void operator()(const LineMark& mark) {
    lines_.mark(mark);
    types_.mark(mark);
  }
  void operator()(const Label& label) {
    lines_.pass(label);
    continue_in(scope_.find_label(label.name));
    mark_scopes(label);
    if (marker_) marker_->pass(label);
  }
  void operator()(const TargetList& /*list*/) {}

  void operator()(const Instruction& instruction) {
    builder_.SetCurrentDebugLocation(lines_.location_of(instruction.at));
    if (marker_) marker_->begin(instruction);
    Emitter emitter(scope_, instruction);
    if (lines_.is_in_toolkit()) emitter.store_role = StoreRole::InToolkit;
    emitter.is_in_group_collective = lines_.is_in_group_collective();
    types_.follow(emitter);
    if (const std::optional<Depot>& depot = scope_.depot) {
      if (Depot::is_set_up_by(instruction)) return;
      if (llvm::Value* variable = depot->variable_taken_by(instruction)) {
        emitter.write(0, Type::U64, builder_.CreatePtrToInt(variable, builder_.getInt64Ty()));
        return;
      }
    }
    try {
      if (instruction.guard) {
        emitter.when(emitter.read(*instruction.guard, Type::Pred), [&] { emit_instruction(emitter); });
      } else {
        emit_instruction(emitter);
      }
    } catch (const Unsupported& refusal) {
      if (builder_.GetInsertBlock()->getTerminator() != nullptr)
        builder_.SetInsertPoint(builder_.GetInsertBlock()->getTerminator());
      refuse_if_reached(builder_, refusal.what());
      scope_.end_block();
    }
  }

 private:
  void continue_in(llvm::BasicBlock* block) {
    block->moveAfter(builder_.GetInsertBlock());
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  void mark_scopes(const Label& label) {
    for (const auto& [name, change] : llvm::make_range(scope_changes_.equal_range(label.name))) {
      if (llvm::Value* variable = scope_.depot ? scope_.depot->addressed_variable(change.offset) : nullptr)
        call_primitive(builder_, Primitive::InScope, {variable, builder_.getInt1(change.is_in_scope)});
    }
  }

  void give_results() {
    llvm::Value* results = llvm::Constant::getNullValue(scope_.function.getReturnType());
    unsigned next = 0;
    for (const Variable& result : scope_.source.results) {
      for (llvm::Value* word : scope_.read_words(*scope_.find(result.name)))
        results = builder_.CreateInsertValue(results, word, next++);
    }
    builder_.CreateRet(results);
  }

  SourceLines& lines_;
  FunctionScope scope_;
  Builder& builder_;
  SourceTypes types_;
  std::multimap<std::string, ScopeChange> scope_changes_;
  std::unique_ptr<DebugMarker> marker_;
};

}  // namespace

void translate_function(ModuleScope& module, const Function& source, const SourceBlocks& blocks) {
  BodyTranslator(module, source, blocks).run();
}

}  // namespace kernscope::core::emulator::ptx
