#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"
#include "emulator/compiler/frontend/ptx/steps.hpp"
#include "emulator/compiler/ir/debug_marks.hpp"
#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/ir/source_info.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

// A GPU's default stack has 1 KiB.
constexpr std::uint64_t kStackBytes = 32 << 10;
constexpr std::uint64_t kLeastDepth = 64;

/// The words of `from` in an array of `type`, as far as both have room.
llvm::Value* repacked(Builder& builder, llvm::Value* from, llvm::Type* type) {
  llvm::Value* to = llvm::Constant::getNullValue(type);
  const std::uint64_t count = std::min(type->getArrayNumElements(), from->getType()->getArrayNumElements());
  for (unsigned word = 0; word < count; ++word)
    to = builder.CreateInsertValue(to, builder.CreateExtractValue(from, word), word);
  return to;
}

/// One function that does the work of them all, its first argument saying whose, and calls only itself.
llvm::Function* merge(llvm::ArrayRef<llvm::Function*> members) {
  std::uint64_t arguments = 0;
  std::uint64_t results = 0;
  for (const llvm::Function* member : members) {
    arguments = std::max(arguments, member->arg_size());
    results = std::max(results, member->getReturnType()->getArrayNumElements());
  }
  Builder builder(members.front()->getContext());
  auto* type = llvm::FunctionType::get(llvm::ArrayType::get(builder.getInt64Ty(), results),
                                       std::vector<llvm::Type*>(1 + arguments, builder.getInt64Ty()), false);
  auto* merged = llvm::Function::Create(type, llvm::Function::InternalLinkage, "recursion",
                                        members.front()->getParent());
  for (const auto [index, member] : llvm::enumerate(members)) {
    for (llvm::User* user : llvm::make_early_inc_range(member->users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      builder.SetInsertPoint(call);
      Values words{builder.getInt64(index)};
      llvm::append_range(words, call->args());
      words.resize(1 + arguments, builder.getInt64(0));
      replace_and_erase(*call, repacked(builder, builder.CreateCall(merged, words), call->getType()));
    }
  }

  builder.SetCurrentDebugLocation({});
  const auto new_block = [&] { return llvm::BasicBlock::Create(builder.getContext(), "", merged); };
  builder.SetInsertPoint(new_block());
  llvm::SwitchInst* choice = builder.CreateSwitch(merged->getArg(0), new_block());
  for (const auto [index, member] : llvm::enumerate(members)) {
    builder.SetInsertPoint(index == 0 ? choice->getDefaultDest() : new_block());
    if (index != 0) choice->addCase(builder.getInt64(index), builder.GetInsertBlock());
    const Values words(llvm::make_pointer_range(
        llvm::make_range(merged->arg_begin() + 1, merged->arg_begin() + 1 + member->arg_size())));
    llvm::CallInst* call = builder.CreateCall(member, words);
    builder.CreateRet(repacked(builder, call, type->getReturnType()));
    llvm::InlineFunctionInfo inlined;
    llvm::InlineFunction(*call, inlined, false, nullptr, false);
  }
  for (llvm::Function* member : members) member->eraseFromParent();
  return merged;
}

class Unroller {
 public:
  explicit Unroller(llvm::Function& function)
      : function_(function), builder_(function.getContext()), word_(builder_.getInt64Ty()) {}

  void run(bool marks_calls) {
    find_calls_and_variables();
    make_header();
    llvm::BasicBlock* leave = llvm::BasicBlock::Create(builder_.getContext(), "", &function_);
    for (llvm::ReturnInst* end : returns_) return_through(*end, leave);
    llvm::SwitchInst* resumption = make_leave(leave);
    for (const auto [index, call] : llvm::enumerate(calls_)) {
      if (marks_calls) mark(call);
      push(call, index);
      resumption->addCase(builder_.getInt64(index), call.resume);
    }
  }

 private:
  struct RecursiveCall {
    llvm::CallInst* call;
    llvm::BasicBlock* resume;
    std::vector<llvm::AllocaInst*> live;
  };

  static bool is_register(const llvm::AllocaInst& variable) {
    return !variable.getAllocatedType()->isArrayTy() &&
           llvm::all_of(variable.users(), [&](const llvm::User* user) {
             return llvm::getLoadStorePointerOperand(user) == &variable &&
                    llvm::getLoadStoreType(user) == variable.getAllocatedType();
           });
  }

  [[nodiscard]] std::uint64_t room_for(const llvm::AllocaInst& variable) const {
    return llvm::alignTo(function_.getDataLayout().getTypeAllocSize(variable.getAllocatedType()),
                         variable.getAllocatedType()->isArrayTy() ? 16 : 8);
  }

  void find_calls_and_variables() {
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->getCalledFunction() == &function_) calls_.push_back({call});
      if (auto* end = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) returns_.push_back(end);
    }
    for (RecursiveCall& call : calls_)
      call.resume = call.call->getParent()->splitBasicBlock(call.call->getNextNode());
    for (llvm::Instruction& instruction : function_.getEntryBlock()) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (variable == nullptr) continue;
      if (!is_register(*variable)) {
        in_memory_.push_back(variable);
        continue;
      }
      const BlockSet needing = blocks_that_need_contents(*variable);
      for (RecursiveCall& call : calls_) {
        if (needing.contains(call.resume)) call.live.push_back(variable);
      }
    }
    for (const RecursiveCall& call : calls_) {
      std::uint64_t bytes = sizeof(std::uint64_t);
      for (const llvm::AllocaInst* variable : call.live) bytes += room_for(*variable);
      frame_bytes_ = std::max(frame_bytes_, bytes);
    }
    std::uint64_t level_bytes = frame_bytes_;
    for (const llvm::AllocaInst* variable : in_memory_) level_bytes += room_for(*variable);
    levels_ = std::max(kStackBytes / level_bytes, kLeastDepth);
  }

  llvm::AllocaInst* new_variable(llvm::Type* type) {
    return Builder(&function_.getEntryBlock().front()).CreateAlloca(type);
  }

  llvm::Value* at_depth(llvm::AllocaInst* array, std::uint64_t stride, std::uint64_t offset = 0) {
    llvm::Value* start = builder_.CreateMul(builder_.CreateLoad(word_, depth_), builder_.getInt64(stride));
    return builder_.CreatePtrAdd(array, builder_.CreateAdd(start, builder_.getInt64(offset)));
  }

  void make_header() {
    llvm::BasicBlock& entry = function_.getEntryBlock();
    header_ = entry.splitBasicBlock(entry.getTerminator());
    depth_ = new_variable(word_);
    stack_ = new_variable(llvm::ArrayType::get(builder_.getInt8Ty(), levels_ * frame_bytes_));
    set_declaration(*stack_, {.name = std::string(kTemporaryName)});
    Builder start(entry.getTerminator());
    start.CreateStore(builder_.getInt64(0), depth_);
    for (llvm::Argument& argument : function_.args()) {
      arguments_.push_back(new_variable(word_));
      argument.replaceAllUsesWith(Builder(&header_->front()).CreateLoad(word_, arguments_.back()));
      start.CreateStore(&argument, arguments_.back());
    }
    for (unsigned word = 0; word < function_.getReturnType()->getArrayNumElements(); ++word)
      results_.push_back(new_variable(word_));
    for (llvm::AllocaInst* variable : in_memory_) give_each_level(*variable);
  }

  /// The variable itself stays, never written, for each level to start as a copy of.
  void give_each_level(llvm::AllocaInst& variable) {
    const std::uint64_t stride = llvm::alignTo(room_for(variable), 16);
    llvm::AllocaInst* array = new_variable(llvm::ArrayType::get(builder_.getInt8Ty(), levels_ * stride));
    set_declaration(*array, {.name = declaration_of(variable).name + " (all levels of the recursion)"});
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      builder_.SetInsertPoint(user);
      use.set(at_depth(array, stride));
    }
    builder_.SetInsertPoint(header_->getTerminator());
    builder_.CreateMemCpy(at_depth(array, stride), llvm::Align(1), &variable, llvm::Align(1),
                          function_.getDataLayout().getTypeAllocSize(variable.getAllocatedType()));
  }

  llvm::Value* load_results() {
    llvm::Value* words = llvm::Constant::getNullValue(function_.getReturnType());
    for (const auto [word, result] : llvm::enumerate(results_))
      words = builder_.CreateInsertValue(words, builder_.CreateLoad(word_, result), word);
    return words;
  }

  void return_through(llvm::ReturnInst& end, llvm::BasicBlock* leave) {
    builder_.SetInsertPoint(&end);
    for (const auto [word, result] : llvm::enumerate(results_))
      builder_.CreateStore(builder_.CreateExtractValue(end.getReturnValue(), word), result);
    builder_.CreateBr(leave);
    end.eraseFromParent();
  }

  llvm::SwitchInst* make_leave(llvm::BasicBlock* leave) {
    auto* outermost = llvm::BasicBlock::Create(builder_.getContext(), "", &function_);
    auto* inner = llvm::BasicBlock::Create(builder_.getContext(), "", &function_);
    builder_.SetInsertPoint(leave);
    llvm::Value* depth = builder_.CreateLoad(word_, depth_);
    builder_.CreateCondBr(builder_.CreateIsNull(depth), outermost, inner);
    builder_.SetInsertPoint(outermost);
    builder_.CreateRet(load_results());
    builder_.SetInsertPoint(inner);
    builder_.CreateStore(builder_.CreateSub(depth, builder_.getInt64(1)), depth_);
    return builder_.CreateSwitch(
        builder_.CreateAlignedLoad(word_, at_depth(stack_, frame_bytes_), llvm::Align(1)), outermost);
  }

  void mark(const RecursiveCall& call) {
    builder_.SetInsertPoint(call.call);
    const llvm::DebugLoc location = call.call->getDebugLoc();
    call_primitive(builder_, Primitive::Descend, {builder_.getInt32(frames_at(location).size())});
    builder_.SetInsertPoint(&call.resume->front());
    call_primitive(builder_, Primitive::Ascend);
  }

  void push(const RecursiveCall& call, std::uint64_t index) {
    const auto for_each_live = [&](const auto& move) {
      std::uint64_t offset = sizeof(std::uint64_t);
      for (llvm::AllocaInst* variable : call.live)
        move(variable, at_depth(stack_, frame_bytes_, std::exchange(offset, offset + room_for(*variable))));
    };
    builder_.SetInsertPoint(&call.resume->front());
    for_each_live([&](llvm::AllocaInst* variable, llvm::Value* slot) {
      builder_.CreateStore(builder_.CreateAlignedLoad(variable->getAllocatedType(), slot, llvm::Align(1)),
                           variable);
    });
    call.call->replaceAllUsesWith(load_results());

    llvm::BasicBlock* block = call.call->getParent();
    block->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(block);
    builder_.SetCurrentDebugLocation(call.call->getDebugLoc());
    builder_.CreateAlignedStore(builder_.getInt64(index), at_depth(stack_, frame_bytes_), llvm::Align(1));
    for_each_live([&](llvm::AllocaInst* variable, llvm::Value* slot) {
      builder_.CreateAlignedStore(builder_.CreateLoad(variable->getAllocatedType(), variable), slot,
                                  llvm::Align(1));
    });
    for (const auto [word, argument] : llvm::zip(call.call->args(), arguments_))
      builder_.CreateStore(word, argument);
    call.call->eraseFromParent();
    llvm::Value* deeper = builder_.CreateAdd(builder_.CreateLoad(word_, depth_), builder_.getInt64(1));
    builder_.CreateStore(deeper, depth_);
    auto* overflow = llvm::BasicBlock::Create(builder_.getContext(), "", &function_);
    builder_.CreateCondBr(builder_.CreateICmpULT(deeper, builder_.getInt64(levels_)), header_, overflow);
    builder_.SetInsertPoint(overflow);
    call_primitive(builder_, Primitive::Trap, {operand(builder_, TrapCause::DeepRecursion)});
    builder_.CreateUnreachable();
  }

  llvm::Function& function_;
  Builder builder_;
  llvm::Type* word_;
  std::vector<RecursiveCall> calls_;
  std::vector<llvm::ReturnInst*> returns_;
  std::vector<llvm::AllocaInst*> in_memory_;
  std::uint64_t frame_bytes_ = sizeof(std::uint64_t);  ///< The call to return to, then its live registers.
  std::uint64_t levels_ = 0;
  llvm::BasicBlock* header_ = nullptr;
  llvm::AllocaInst* depth_ = nullptr;
  llvm::AllocaInst* stack_ = nullptr;
  std::vector<llvm::AllocaInst*> arguments_;
  std::vector<llvm::AllocaInst*> results_;
};

std::vector<std::vector<llvm::Function*>> find_cycles(llvm::Module& module) {
  std::vector<std::vector<llvm::Function*>> cycles;
  llvm::CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    cycles.emplace_back();
    for (const llvm::CallGraphNode* node : *component) cycles.back().push_back(node->getFunction());
  }
  return cycles;
}

}  // namespace

bool remove_recursion(llvm::Module& module, bool marks_calls) {
  const auto cycles = find_cycles(module);
  for (const std::vector<llvm::Function*>& cycle : cycles) Unroller(*merge(cycle)).run(marks_calls);
  return !cycles.empty();
}

}  // namespace kernscope::core::emulator::ptx
