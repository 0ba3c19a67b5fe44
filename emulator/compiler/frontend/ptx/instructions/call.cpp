// Calls: direct, through pointers, and of the functions that the driver provides.

#include <fmt/format.h>

#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"
#include "model/source/names.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Callee = ModuleScope::Callee;

struct SystemCall {
  std::string_view name;
  const RuntimeCall& service;
  std::size_t arguments;
  std::size_t passed;  ///< How many of them the service wants.
  std::size_t results;
};

const SystemCall* find_system_call(std::string_view name) {
  static const auto rows = std::to_array<SystemCall>({
      {"vprintf", row_of(calls::print_list), 2, 2, 1},
      {"__assertfail", row_of(calls::fail_assertion), 5, 1, 0},
      {"malloc", row_of(calls::allocate), 1, 1, 1},
      {"free", row_of(calls::deallocate), 1, 1, 0},
  });
  return find_named(rows, name);
}

class Call {
 public:
  explicit Call(Emitter& emitter) : emitter_(emitter), builder_(emitter.builder), scope_(emitter.scope) {}

  void emit() {
    emitter_.take("uni");
    std::size_t next = 0;
    if (is_list(next)) results_ = emitter_.operand(next++).elements;
    const Operand& target = emitter_.operand(next++);
    if (is_list(next)) {
      for (const Operand& argument : emitter_.operand(next++).elements) add_argument(argument);
    }
    for (const Operand& result : results_)
      result_words_ += result.kind == Operand::Kind::Sink ? 1 : word_count(*symbol_of(result).variable);
    const Callee* callee = scope_.module.find_function(target.name);
    emitter_.expect_operands(callee != nullptr ? next : next + (scope_.find(target.name) != nullptr ? 1 : 0));
    if (callee == nullptr) {
      call_through(emitter_.read(target, Type::U64));
    } else if (!callee->source->is_defined) {
      call_driver(target);
    } else if (callee->source->is_kernel || !fits(*callee)) {
      emitter_.malformed(fmt::format("the arguments or results do not match function '{}'", target.name),
                         &target);
    } else {
      call(*callee);
    }
  }

 private:
  [[nodiscard]] bool is_list(std::size_t index) const {
    return index < emitter_.operand_count() && emitter_.operand(index).kind == Operand::Kind::List;
  }

  [[nodiscard]] const Symbol& symbol_of(const Operand& operand) const {
    const Symbol* symbol = operand.kind == Operand::Kind::Name ? scope_.find(operand.name) : nullptr;
    if (symbol == nullptr || (!symbol->is_register() && symbol->variable->space != StateSpace::Parameter)) {
      emitter_.malformed("expected a declared register or .param variable", &operand);
    }
    return *symbol;
  }

  void add_argument(const Operand& argument) {
    if (argument.kind == Operand::Kind::Name) {
      llvm::append_range(arguments_, scope_.read_words(symbol_of(argument)));
    } else if (argument.kind == Operand::Kind::Integer || argument.kind == Operand::Kind::Single) {
      arguments_.push_back(builder_.getInt64(argument.bits));
    } else {
      emitter_.unsupported("pass this argument in a register");
    }
  }

  [[nodiscard]] bool fits(const Callee& callee) const {
    const std::uint64_t results = callee.function->getReturnType()->getArrayNumElements();
    return callee.function->arg_size() == arguments_.size() && (results == result_words_ || results_.empty());
  }

  void give_results(llvm::ArrayRef<llvm::Value*> words) {
    for (const Operand& result : results_) {
      const Symbol* symbol = result.kind == Operand::Kind::Sink ? nullptr : &symbol_of(result);
      if (symbol != nullptr) scope_.write_words(*symbol, words);
      words = words.drop_front(symbol != nullptr ? word_count(*symbol->variable) : 1);
    }
  }

  void call(const Callee& callee) {
    llvm::Value* returned = builder_.CreateCall(callee.function, arguments_);
    Values words;
    for (unsigned word = 0; word < result_words_; ++word)
      words.push_back(builder_.CreateExtractValue(returned, word));
    give_results(words);
  }

  void abandon(TrapCause cause) {
    call_primitive(builder_, Primitive::Trap, {operand(builder_, cause)});
    builder_.CreateUnreachable();
  }

  llvm::BasicBlock* new_block() {
    return llvm::BasicBlock::Create(builder_.getContext(), "", &scope_.function);
  }

  /// The whole program is known, so a pointer can only choose among the functions whose addresses it takes.
  void call_through(llvm::Value* address) {
    llvm::BasicBlock* after = new_block();
    llvm::SwitchInst* choice = builder_.CreateSwitch(address, new_block());
    for (const Callee* callee : scope_.module.pointer_targets()) {
      if (!fits(*callee)) continue;
      builder_.SetInsertPoint(new_block());
      choice->addCase(builder_.getInt64(callee->address), builder_.GetInsertBlock());
      call(*callee);
      builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(choice->getDefaultDest());
    abandon(TrapCause::BadCall);
    builder_.SetInsertPoint(after);
  }

  void call_driver(const Operand& target) {
    const SystemCall* row = find_system_call(target.name);
    if (row == nullptr) {
      throw Unsupported(
          fmt::format("function '{}' is not defined in the source, and is not a supported builtin",
                      cuda::source_name(target.name)));
    }
    if (arguments_.size() != row->arguments || result_words_ > row->results) {
      emitter_.malformed(fmt::format("'{}' takes {} and gives {}", row->name,
                                     counted(row->arguments, "argument"), counted(row->results, "result")),
                         &target);
    }
    give_results({call_service(builder_, row->service, llvm::ArrayRef(arguments_).take_front(row->passed))});
    if (&row->service != &row_of(calls::fail_assertion)) return;
    abandon(TrapCause::Reported);
    scope_.end_block();
  }

  Emitter& emitter_;
  Builder& builder_;
  FunctionScope& scope_;
  Values arguments_;
  std::vector<Operand> results_;
  std::uint64_t result_words_ = 0;
};

void call(Emitter& emitter) { Call(emitter).emit(); }

}  // namespace

std::vector<Opcode> call_opcodes() { return {{"call", call}}; }

}  // namespace kernscope::core::emulator::ptx
