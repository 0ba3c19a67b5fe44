#include "emulator/compiler/frontend/ptx/emit/module_scope.hpp"

#include <fmt/format.h>

#include <set>

#include "emulator/compiler/ir/source_info.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/source/names.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// Functions get addresses from here on, where no object lies.
constexpr std::uint64_t kFirstCodeAddress = std::uint64_t{1} << 38;
constexpr std::uint64_t kMaxParameterBytes = 32 << 10;

bool outlives_calls(const Variable& variable) {
  return variable.space != StateSpace::Register && variable.space != StateSpace::Parameter &&
         variable.space != StateSpace::Local;
}

void add_names(const Operand& operand, std::set<std::string_view>& names) {
  if (!operand.name.starts_with('%')) names.insert(operand.name);
  for (const Operand& element : operand.elements) add_names(element, names);
}

/// Every name that code or an initialiser refers to, except as the target of a call.
std::set<std::string_view> mentioned_names(const Module& module) {
  std::set<std::string_view> names;
  const auto add_pointers = [&](const Variable& variable) {
    for (const Relocation& pointer : variable.pointers) names.insert(pointer.symbol);
  };
  llvm::for_each(module.variables, add_pointers);
  for (const Function& function : module.functions) {
    for (const Statement& statement : function.body) {
      if (const auto* variable = std::get_if<Variable>(&statement)) add_pointers(*variable);
      const auto* instruction = std::get_if<Instruction>(&statement);
      if (instruction == nullptr || instruction->opcode == "call") continue;
      for (const Operand& operand : instruction->operands) add_names(operand, names);
    }
  }
  return names;
}

/// NVRTC emits hundreds of the toolkit's constants, whether or not they are used.
bool is_the_toolkits(const Variable& variable) {
  const std::string name = cuda::source_name(variable.name);
  const auto is_within = [&](std::string_view space) { return name.starts_with(space); };
  return llvm::any_of(std::initializer_list<std::string_view>{"cuda::", "cub::", "thrust::",
                                                              "cooperative_groups::", "nv::", "std::"},
                      is_within);
}

llvm::FunctionType* type_of(const Function& function, llvm::LLVMContext& context) {
  llvm::Type* word = llvm::Type::getInt64Ty(context);
  llvm::SmallVector<llvm::Type*> parameters;
  for (const Variable& parameter : function.parameters) {
    if (!function.is_kernel) {
      parameters.append(word_count(parameter), word);
    } else if (is_aggregate(parameter)) {
      parameters.push_back(llvm::PointerType::get(context, 0));
    } else {
      parameters.push_back(llvm::Type::getIntNTy(context, 8 * parameter.size));
    }
  }
  std::uint64_t results = 0;
  for (const Variable& result : function.results) results += word_count(result);
  return llvm::FunctionType::get(llvm::ArrayType::get(word, results), parameters, false);
}

}  // namespace

std::uint64_t word_count(const Variable& parameter) {
  return parameter.space == StateSpace::Register ? parameter.components
                                                 : llvm::divideCeil(parameter.size, kWordBytes);
}

ModuleScope::ModuleScope(const Module& module, const SourceDeclarations& declarations, ProgramIR& program)
    : module(module), declarations(declarations), program(program), lines(module, *program.module) {
  const std::set<std::string_view> mentioned = mentioned_names(module);
  for (const Variable& variable : module.variables) {
    if (mentioned.contains(variable.name) || !is_the_toolkits(variable))
      variables_[variable.name] = declare_variable(variable);
  }
  for (const Function& function : module.functions) {
    declare_function(function);
    for (const Statement& statement : function.body) {
      const auto* variable = std::get_if<Variable>(&statement);
      if (variable != nullptr && outlives_calls(*variable)) declare_variable(*variable);
    }
  }
  for (const Function& function : module.functions) {
    if (!function.alias_of.empty()) resolve_alias(function);
    const Callee& callee = functions_.at(function.name);
    if (mentioned.contains(function.name) && callee.source->is_defined && !function.is_kernel)
      pointer_targets_.push_back(&callee);
  }
  for (const auto& [variable, global] : by_declaration_) {
    const auto index = global.memory != nullptr ? variable_index(*global.memory) : std::nullopt;
    if (index) relocate(*variable, program.variables[*index]);
  }
}

void ModuleScope::declare_function(const Function& function) {
  for (const Variable& parameter : llvm::concat<const Variable>(function.parameters, function.results)) {
    if (parameter.size > kMaxParameterBytes || parameter.range) {
      throw InputError(module.where(parameter.at),
                       fmt::format("parameter '{}' is not supported: the limit is one variable of {} bytes",
                                   parameter.name, kMaxParameterBytes));
    }
  }
  auto* declared =
      llvm::Function::Create(type_of(function, *program.context), llvm::Function::ExternalLinkage,
                             ir_name(function.name), *program.module);
  functions_[function.name] = {&function, declared, kFirstCodeAddress + 16 * functions_.size()};
}

void ModuleScope::resolve_alias(const Function& alias) {
  const Callee* original = find_function(alias.alias_of);
  if (original == nullptr)
    throw InputError(module.where(alias.at), fmt::format("function '{}' is not declared", alias.alias_of));
  Callee& callee = functions_.at(alias.name);
  callee = {original->source, original->function, callee.address};
}

Declaration ModuleScope::describe(const Variable& variable) const {
  if (const auto known = declarations.variables.find(variable.name); known != declarations.variables.end())
    return known->second;
  const bool is_literal = variable.name.starts_with("$str") || variable.name.starts_with("__unnamed_");
  Declaration declaration{.name = is_literal ? "(literal)" : cuda::source_name(variable.name),
                          .is_scalar = variable.shape.empty()};
  if (module.files.empty()) declaration.where = module.where(variable.at);
  if (!variable.external) declaration.shape = variable.shape;
  declaration.element_size = std::max(bits_of(variable.type) * variable.components / 8, 1U);
  if (declaration.element_size > 1)
    declaration.element_name = variable.components == 1 ? std::string(name_of(variable.type)) : "vector";
  return declaration;
}

ModuleScope::Global ModuleScope::declare_variable(const Variable& variable) {
  if (!outlives_calls(variable) || variable.type == Type::Handle || variable.space == StateSpace::Texture)
    return by_declaration_[&variable] = {&variable};
  const bool is_shared = variable.space == StateSpace::Shared;
  // Every extern shared array starts at the same address.
  if (is_shared && variable.external && dynamic_shared_ != nullptr)
    return by_declaration_[&variable] = {&variable, dynamic_shared_};

  llvm::Type* bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(*program.context), variable.size);
  auto* memory = new llvm::GlobalVariable(
      *program.module, bytes, variable.space == StateSpace::Constant, llvm::GlobalValue::ExternalLinkage,
      variable.external ? nullptr : llvm::Constant::getNullValue(bytes), ir_name(variable.name), nullptr,
      llvm::GlobalValue::NotThreadLocal, is_shared ? kLocalAddressSpace : 0);
  const Declaration declaration = describe(variable);
  set_declaration(*memory, declaration);
  if (is_shared && variable.external) dynamic_shared_ = memory;
  if (!is_shared && !variable.external) {
    set_variable_index(*memory, program.variables.size());
    program.variables.push_back({.declaration = declaration,
                                 .constant = memory->isConstant(),
                                 .symbol = variable.name,
                                 .size = variable.size,
                                 .initial = variable.initial});
  }
  return by_declaration_[&variable] = {&variable, memory};
}

llvm::GlobalVariable* ModuleScope::implicit(std::string_view name, StateSpace space, std::uint64_t bytes) {
  const auto [entry, is_new] = implicit_.try_emplace(
      name, Variable{.name = std::string(name), .space = space, .shape = {bytes}, .size = bytes});
  return (is_new ? declare_variable(entry->second) : global_of(entry->second)).memory;
}

llvm::GlobalVariable* ModuleScope::reserved_shared() {
  return implicit(kReservedSharedName, StateSpace::Shared, 288);
}

llvm::GlobalVariable* ModuleScope::environment_registers() {
  return implicit(cuda::kEnvironmentSymbol, StateSpace::Constant, 32 * sizeof(std::uint32_t));
}

void ModuleScope::relocate(const Variable& variable, ProgramVariable& memory) const {
  for (const Relocation& pointer : variable.pointers) {
    const unsigned size = pointer.byte ? 1 : pointer.size;
    const Global* target = find_variable(pointer.symbol);
    const auto index =
        target != nullptr && target->memory != nullptr ? variable_index(*target->memory) : std::nullopt;
    if (index) {
      memory.pointers.push_back({pointer.at, *index, pointer.addend, pointer.byte.value_or(0), size});
    } else if (const Callee* callee = find_function(pointer.symbol)) {
      memory.initial.resize(std::max<std::uint64_t>(memory.initial.size(), pointer.at + size));
      llvm::copy(std::as_bytes(std::span(&callee->address, 1)).subspan(pointer.byte.value_or(0), size),
                 &memory.initial[pointer.at]);
    } else {
      throw InputError(module.where(variable.at),
                       fmt::format("the initialiser of '{}' names '{}', which is not a function or a global "
                                   "or constant variable of this module",
                                   variable.name, pointer.symbol));
    }
  }
}

const ModuleScope::Global* ModuleScope::find_variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() ? &found->second : nullptr;
}

const ModuleScope::Callee* ModuleScope::find_function(const std::string& name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() ? &found->second : nullptr;
}

}  // namespace kernscope::core::emulator::ptx
