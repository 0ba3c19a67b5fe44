#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "emulator/compiler/ir/source_info.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

constexpr std::uint64_t kMaxParameterWords = 4096;

llvm::Type* bytes_of_word(Builder& builder, const Variable& variable, std::uint64_t word) {
  return builder.getIntNTy(8 * std::min(kWordBytes, variable.size - word * kWordBytes));
}

}  // namespace

FunctionScope::FunctionScope(ModuleScope& module, const Function& source, llvm::Function& function)
    : module(module),
      source(source),
      function(function),
      builder(function.getContext()),
      entry_(llvm::BasicBlock::Create(function.getContext(), "", &function)) {
  auto* start = llvm::BasicBlock::Create(function.getContext(), "", &function);
  entry_.SetInsertPoint(entry_.CreateBr(start));
  builder.SetInsertPoint(start);
  returning = llvm::BasicBlock::Create(function.getContext(), "", &function);
  depot = Depot::split(source, module.declarations, entry_);
  find_labels();
  open_block();
  for (const Variable& result : source.results) declare(result);
  receive_parameters();
}

void FunctionScope::find_labels() {
  Block* block = &blocks_.emplace_back();
  for (const Statement& statement : source.body) {
    if (std::holds_alternative<OpenScope>(statement)) block = &blocks_.emplace_back(Block{block});
    if (std::holds_alternative<CloseScope>(statement)) block = block->outer;
    if (const auto* list = std::get_if<TargetList>(&statement)) block->targets[list->name] = list;
    const auto* label = std::get_if<Label>(&statement);
    if (label != nullptr &&
        std::exchange(block->labels[label->name],
                      llvm::BasicBlock::Create(function.getContext(), "", &function)) != nullptr) {
      throw InputError(module.module.where(label->at),
                       fmt::format("label '{}' is defined twice", label->name));
    }
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction != nullptr && (instruction->opcode == "mov" || instruction->opcode == "cvta") &&
        instruction->operands.size() == 2) {
      address_taken_.insert(instruction->operands[1].name);
    }
  }
}

void FunctionScope::open_block() { current_ = &blocks_[opened_++]; }

void FunctionScope::receive_parameters() {
  llvm::Argument* argument = function.arg_begin();
  for (const Variable& parameter : source.parameters) {
    if (source.is_kernel && is_aggregate(parameter)) {
      current_->symbols[parameter.name] = {.variable = &parameter, .memory = argument++};
      continue;
    }
    declare(parameter);
    Values words;
    for (std::uint64_t left = source.is_kernel ? 1 : word_count(parameter); left > 0; --left)
      words.push_back(builder.CreateZExt(argument++, builder.getInt64Ty()));
    write_words(*find(parameter.name), words);
  }
}

llvm::AllocaInst* FunctionScope::make_cell(llvm::Type* type, const Declaration& declaration) {
  llvm::AllocaInst* cell = entry_.CreateAlloca(type);
  set_declaration(*cell, declaration);
  return cell;
}

Symbol FunctionScope::make_symbol(const Variable& variable, const std::string& name) {
  Symbol symbol{&variable};
  const bool is_parameter = variable.space == StateSpace::Parameter;
  if (variable.type == Type::Handle || (symbol.is_register() && !variable.shape.empty())) return symbol;
  if (symbol.is_register()) {
    // A register's name helps only where findings show the PTX's own lines.
    Declaration declaration{.name = module.module.files.empty() ? name : std::string(kTemporaryName)};
    if (const auto known = module.declarations.registers.find(source.name);
        known != module.declarations.registers.end() && known->second.contains(name)) {
      declaration = known->second.at(name);
    }
    for (unsigned component = 0; component < variable.components; ++component)
      symbol.cells.push_back(make_cell(llvm_type(function.getContext(), variable.type), declaration));
  } else if (is_parameter && !address_taken_.contains(name) && word_count(variable) <= kMaxParameterWords) {
    for (std::uint64_t word = 0; word < word_count(variable); ++word)
      symbol.cells.push_back(entry_.CreateAlloca(builder.getInt64Ty()));
  } else if (is_parameter || variable.space == StateSpace::Local) {
    symbol.memory =
        make_cell(llvm::ArrayType::get(builder.getInt8Ty(), variable.size), module.describe(variable));
  } else {
    symbol.memory = module.global_of(variable).memory;
  }
  return symbol;
}

void FunctionScope::declare(const Variable& variable) {
  const bool is_new = variable.range ? current_->ranges.try_emplace(variable.name, &variable).second
                                     : !current_->symbols.contains(variable.name);
  if (!is_new)
    throw InputError(module.module.where(variable.at), fmt::format("'{}' is declared twice", variable.name));
  if (variable.space == StateSpace::Parameter && word_count(variable) > kMaxParameterWords) {
    throw InputError(
        module.module.where(variable.at),
        fmt::format("a parameter of more than {} bytes is not supported", kMaxParameterWords * kWordBytes));
  }
  if (!variable.range) current_->symbols[variable.name] = {&variable};
}

const Variable* FunctionScope::range_with(const Block& block, const std::string& name) {
  for (std::size_t end = name.size(); end > 1 && llvm::isDigit(name[end - 1]); --end) {
    const std::size_t split = end - 1;
    const auto range = block.ranges.find(name.substr(0, split));
    std::uint64_t number = 0;
    if (range != block.ranges.end() && llvm::to_integer(name.substr(split), number, 10) &&
        number < range->second->range)
      return range->second;
  }
  return nullptr;
}

// Cells are made on first use: a split depot, like most of a range of registers, needs none.
Symbol* FunctionScope::find(const std::string& name) {
  for (Block* block = current_; block != nullptr; block = block->outer) {
    const auto known = block->symbols.find(name);
    const Variable* variable =
        known != block->symbols.end() ? known->second.variable : range_with(*block, name);
    if (variable == nullptr) continue;
    Symbol& symbol = block->symbols[name];
    if (symbol.cells.empty() && symbol.memory == nullptr) symbol = make_symbol(*variable, name);
    return &symbol;
  }
  const ModuleScope::Global* global = module.find_variable(name);
  return global != nullptr ? &(globals_[name] = {.variable = global->variable, .memory = global->memory})
                           : nullptr;
}

llvm::BasicBlock* FunctionScope::find_label(const std::string& name) const {
  for (const Block* block = current_; block != nullptr; block = block->outer) {
    if (const auto found = block->labels.find(name); found != block->labels.end()) return found->second;
  }
  return nullptr;
}

const TargetList* FunctionScope::find_targets(const std::string& name) const {
  for (const Block* block = current_; block != nullptr; block = block->outer) {
    if (const auto found = block->targets.find(name); found != block->targets.end()) return found->second;
  }
  return nullptr;
}

Values FunctionScope::read_words(const Symbol& symbol) {
  Values words;
  for (llvm::AllocaInst* cell : symbol.cells) {
    llvm::Type* type = cell->getAllocatedType();
    words.push_back(builder.CreateBitCast(builder.CreateLoad(type, cell),
                                          builder.getIntNTy(type->getScalarSizeInBits())));
  }
  for (std::uint64_t word = 0; symbol.memory != nullptr && word < word_count(*symbol.variable); ++word) {
    words.push_back(builder.CreateAlignedLoad(
        bytes_of_word(builder, *symbol.variable, word),
        builder.CreateConstGEP1_64(builder.getInt64Ty(), symbol.memory, word), llvm::Align(1)));
  }
  for (llvm::Value*& word : words) word = builder.CreateZExtOrTrunc(word, builder.getInt64Ty());
  return words;
}

void FunctionScope::write_words(const Symbol& symbol, llvm::ArrayRef<llvm::Value*> words) {
  for (const auto [cell, word] : llvm::zip(symbol.cells, words)) {
    llvm::Type* type = cell->getAllocatedType();
    builder.CreateStore(
        builder.CreateBitCast(builder.CreateZExtOrTrunc(word, builder.getIntNTy(type->getScalarSizeInBits())),
                              type),
        cell);
  }
  for (std::uint64_t word = 0; symbol.memory != nullptr && word < word_count(*symbol.variable); ++word) {
    builder.CreateAlignedStore(
        builder.CreateTrunc(words[word], bytes_of_word(builder, *symbol.variable, word)),
        builder.CreateConstGEP1_64(builder.getInt64Ty(), symbol.memory, word), llvm::Align(1));
  }
}

llvm::AllocaInst* FunctionScope::carry_flag() {
  if (carry_ == nullptr) carry_ = make_cell(builder.getInt1Ty(), {.name = "CC.CF"});
  return carry_;
}

void FunctionScope::end_block() {
  builder.SetInsertPoint(llvm::BasicBlock::Create(function.getContext(), "", &function));
}

}  // namespace kernscope::core::emulator::ptx
