#include "emulator/compiler/simd/outline.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator::simd {
namespace {

class Copier {
 public:
  explicit Copier(const Stretch& stretch) : stretch_(stretch) {}

  llvm::CallInst* call(Builder& caller, llvm::ArrayRef<llvm::Value*> outputs) {
    find_inputs();
    auto arguments = llvm::to_vector(inputs_);
    for (const llvm::Use* number : numbers_) arguments.push_back(*number);
    llvm::Type* result = llvm::StructType::get(caller.getContext(), types_of(outputs));
    llvm::Function* function =
        llvm::Function::Create(llvm::FunctionType::get(result, types_of(arguments), false),
                               llvm::Function::InternalLinkage, "lane", stretch_.from->getModule());
    function->setDoesNotThrow();
    for (const auto [input, parameter] : llvm::zip(inputs_, function->args())) copies_[input] = &parameter;
    Builder end(copy_blocks(*function));
    for (const auto [number, parameter] :
         llvm::zip(numbers_, llvm::drop_begin(function->args(), inputs_.size())))
      llvm::cast<llvm::User>(copies_[number->getUser()])->setOperand(number->getOperandNo(), &parameter);
    llvm::Value* results = llvm::Constant::getNullValue(result);
    for (const auto [index, output] : llvm::enumerate(outputs))
      results = end.CreateInsertValue(results, copies_[output], index);
    end.CreateRet(results);
    lower_marks(*function);
    return caller.CreateCall(function, arguments);
  }

 private:
  [[nodiscard]] bool leads_here(llvm::BasicBlock* block) const {
    return block == stretch_.from || stretch_.between.contains(block);
  }

  void add_inputs_of(llvm::Instruction& user) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(&user);
    const llvm::Function* callee = callee_of(user);
    const bool is_plain_call = callee != nullptr && !callee->isIntrinsic() && !mark_of(user);
    for (const llvm::Use& use : user.operands()) {
      if (is_plain_call && llvm::isa<llvm::ConstantInt>(use)) numbers_.push_back(&use);
      if (phi != nullptr && !leads_here(phi->getIncomingBlock(use))) continue;
      auto* source = llvm::dyn_cast<llvm::Instruction>(use);
      if (llvm::isa<llvm::Argument>(use) ||
          (source != nullptr && !stretch_.between.contains(source->getParent())))
        inputs_.insert(use);
    }
  }

  void find_inputs() {
    add_inputs_of(*stretch_.from->getTerminator());
    for (llvm::BasicBlock* block : stretch_.between) {
      for (llvm::Instruction& instruction : *block) add_inputs_of(instruction);
    }
    for (llvm::PHINode& phi : stretch_.to->phis()) add_inputs_of(phi);
  }

  llvm::Instruction* add_copy(const llvm::Instruction& original, llvm::BasicBlock* block) {
    llvm::Instruction* copy = original.clone();
    copy->insertInto(block, block->end());
    copy->setDebugLoc({});
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(copy))
      phi->removeIncomingValueIf([&](unsigned edge) { return !leads_here(phi->getIncomingBlock(edge)); });
    return made_.emplace_back(copy);
  }

  /// Returns the last block, which has only phis.
  llvm::BasicBlock* copy_blocks(llvm::Function& function) {
    const auto new_block = [&](const llvm::BasicBlock* original) {
      auto* block = llvm::BasicBlock::Create(function.getContext(), "", &function);
      copies_[original] = block;
      return block;
    };
    add_copy(*stretch_.from->getTerminator(), new_block(stretch_.from));
    for (const llvm::BasicBlock* original : stretch_.between) {
      llvm::BasicBlock* block = new_block(original);
      for (const llvm::Instruction& instruction : *original)
        copies_[&instruction] = add_copy(instruction, block);
    }
    llvm::BasicBlock* last = new_block(stretch_.to);
    for (const llvm::PHINode& phi : stretch_.to->phis()) copies_[&phi] = add_copy(phi, last);
    for (llvm::Instruction* copy : made_)
      llvm::RemapInstruction(copy, copies_, llvm::RF_NoModuleLevelChanges);
    return last;
  }

  const Stretch& stretch_;
  llvm::SetVector<llvm::Value*> inputs_;
  llvm::SmallVector<const llvm::Use*> numbers_;  ///< Sites and the like, which become parameters too.
  llvm::ValueToValueMapTy copies_;
  llvm::SmallVector<llvm::Instruction*> made_;
};

llvm::Instruction* end_of(llvm::CallInst& begin) {
  llvm::SetVector<llvm::Instruction*> ahead;
  ahead.insert(&begin);
  for (std::size_t next = 0;; ++next) {
    llvm::Instruction* at = ahead[next];
    if (mark_of(*at) == Mark::EndSerial) return at;
    if (!at->isTerminator()) {
      ahead.insert(at->getNextNode());
      continue;
    }
    for (llvm::BasicBlock* block : llvm::successors(at)) ahead.insert(&block->front());
  }
}

llvm::SmallVector<llvm::Value*> values_leaving(const Stretch& stretch) {
  llvm::SmallVector<llvm::Value*> values;
  for (llvm::BasicBlock* block : stretch.between) {
    for (llvm::Instruction& instruction : *block) {
      if (llvm::any_of(instruction.users(), [&](llvm::User* user) {
            return !stretch.between.contains(llvm::cast<llvm::Instruction>(user)->getParent());
          })) {
        values.push_back(&instruction);
      }
    }
  }
  return values;
}

}  // namespace

llvm::SmallVector<llvm::Type*> types_of(llvm::ArrayRef<llvm::Value*> values) {
  return llvm::SmallVector<llvm::Type*>(llvm::map_range(values, std::mem_fn(&llvm::Value::getType)));
}

Stretch::Stretch(llvm::BasicBlock* from, llvm::BasicBlock* to) : from(from), to(to) {
  const auto add_successors = [&](llvm::BasicBlock* block) {
    for (llvm::BasicBlock* next : llvm::successors(block)) {
      if (next != to) between.insert(next);
    }
  };
  add_successors(from);
  for (std::size_t next = 0; next < between.size();) add_successors(between[next++]);
}

llvm::CallInst* ColdCopies::call(Builder& builder, const Stretch& stretch,
                                 llvm::ArrayRef<llvm::Value*> outputs) {
  llvm::CallInst* call = Copier(stretch).call(builder, outputs);
  llvm::Function* copy = call->getCalledFunction();
  copy->addFnAttr(llvm::Attribute::NoInline);
  copy->addFnAttr(llvm::Attribute::Cold);
  // The comparison overlooks some differences in it.
  for (llvm::Instruction& instruction : llvm::instructions(*copy))
    instruction.dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_prof});
  if (const auto [known, is_new] = functions_.insert(copy); !is_new) {
    call->setCalledFunction(*known);
    copy->eraseFromParent();
  }
  return call;
}

void outline_serial_code(llvm::Function& function) {
  for (llvm::CallInst* begin : calls_to(Mark::BeginSerial, function)) {
    const auto commutation = static_cast<Commutation>(constant_operand(*begin, 0));
    llvm::Instruction* end = end_of(*begin);
    llvm::BasicBlock* from = begin->getParent();
    from->splitBasicBlock(begin);
    llvm::BasicBlock* to = end->getParent()->splitBasicBlock(end);
    begin->eraseFromParent();
    end->eraseFromParent();

    const Stretch stretch(from, to);
    const auto outputs = values_leaving(stretch);
    Builder builder(from->getTerminator());
    llvm::CallInst* call = Copier(stretch).call(builder, outputs);
    mark_serial(*call->getCalledFunction(), commutation);
    call->getCalledFunction()->addFnAttr(llvm::Attribute::AlwaysInline);
    for (const auto [index, output] : llvm::enumerate(outputs))
      output->replaceAllUsesWith(builder.CreateExtractValue(call, index));
    from->getTerminator()->setSuccessor(0, to);
    llvm::DeleteDeadBlocks(stretch.between.getArrayRef());
  }
}

}  // namespace kernscope::core::emulator::simd
