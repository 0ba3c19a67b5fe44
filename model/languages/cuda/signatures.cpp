#include "model/languages/cuda/signatures.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/source/names.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core::cuda {
namespace {

using ptx::Type;

/// The size of some variables, once this one follows them.
std::uint64_t followed_by(std::uint64_t size, const ptx::Variable& variable) {
  return round_up(size, variable.alignment) + variable.size;
}

/// A module's constants are loaded together, whichever kernel uses them.
std::uint64_t constant_bytes_of(const ptx::Module& module) {
  std::uint64_t total = 0;
  for (const ptx::Variable& variable : module.variables) {
    if (variable.space == ptx::StateSpace::Constant && !variable.external)
      total = followed_by(total, variable);
  }
  return total;
}

/// Which functions and variables name which others, to find the shared memory that a kernel can reach.
class References {
 public:
  explicit References(const ptx::Module& module) {
    for (const ptx::Variable& variable : module.variables) {
      Node& node = nodes_[variable.name];
      if (is_static_shared(variable)) node.shared.push_back(&variable);
      for (const ptx::Relocation& pointer : variable.pointers) node.names.insert(pointer.symbol);
    }
    for (const ptx::Function& function : module.functions) nodes_[function.name].names = {function.alias_of};
    for (const ptx::Function& function : module.functions) {
      for (const ptx::Statement& statement : function.body) add(statement, nodes_[function.name]);
    }
  }

  [[nodiscard]] std::uint64_t shared_bytes(std::string_view kernel) const {
    std::uint64_t total = 0;
    std::set<std::string_view> seen{kernel};
    for (std::vector<std::string_view> pending{kernel}; !pending.empty();) {
      const auto node = nodes_.find(pending.back());
      pending.pop_back();
      if (node == nodes_.end()) continue;
      for (const ptx::Variable* variable : node->second.shared) total = followed_by(total, *variable);
      for (const std::string_view name : node->second.names) {
        if (seen.insert(name).second) pending.push_back(name);
      }
    }
    return total;
  }

 private:
  struct Node {
    std::set<std::string_view> names;
    std::vector<const ptx::Variable*> shared;
  };

  static bool is_static_shared(const ptx::Variable& variable) {
    return variable.space == ptx::StateSpace::Shared && !variable.external;
  }

  void add(const ptx::Operand& operand, Node& node) {
    if (nodes_.contains(operand.name)) node.names.insert(operand.name);
    for (const ptx::Operand& element : operand.elements) add(element, node);
  }

  void add(const ptx::Statement& statement, Node& node) {
    if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
      for (const ptx::Operand& operand : instruction->operands) add(operand, node);
    } else if (const auto* list = std::get_if<ptx::TargetList>(&statement)) {
      node.names.insert(list->targets.begin(), list->targets.end());
    } else if (const auto* variable = std::get_if<ptx::Variable>(&statement)) {
      if (is_static_shared(*variable)) node.shared.push_back(variable);
      for (const ptx::Relocation& pointer : variable->pointers) node.names.insert(pointer.symbol);
    }
  }

  std::map<std::string_view, Node> nodes_;
};

std::optional<Scalar> scalar_of(Type type) {
  switch (type) {
    case Type::U8: return Scalar::U8;
    case Type::U16: return Scalar::U16;
    case Type::U32: return Scalar::U32;
    case Type::U64: return Scalar::U64;
    case Type::S8: return Scalar::I8;
    case Type::S16: return Scalar::I16;
    case Type::S32: return Scalar::I32;
    case Type::S64: return Scalar::I64;
    case Type::F16: return Scalar::F16;
    case Type::BF16: return Scalar::BF16;
    case Type::F32: return Scalar::F32;
    case Type::F64: return Scalar::F64;
    default: return std::nullopt;
  }
}

/// Compilers put the kernel's symbol in front of each parameter's name.
std::string short_name(std::string_view name, const std::string& symbol) {
  if (name.starts_with(symbol + "_param_")) name.remove_prefix(symbol.size() + 1);
  const std::string old_prefix = fmt::format("__cudaparm_{}_", symbol);
  if (name.starts_with(old_prefix) && name != old_prefix) name.remove_prefix(old_prefix.size());
  return std::string(name);
}

Parameter parameter_of(const ptx::Variable& variable, const std::string& symbol) {
  Parameter parameter{.name = short_name(variable.name, symbol),
                      .type_name = fmt::format(".{}", ptx::name_of(variable.type)),
                      .size = variable.size};
  if (variable.components > 1) parameter.type_name.insert(0, fmt::format(".v{}", variable.components));
  for (const std::uint64_t length : variable.shape) parameter.type_name += fmt::format("[{}]", length);
  if (variable.type == Type::Handle || variable.size == 0) parameter.kind = ParameterKind::Unsupported;
  if (!variable.shape.empty()) return parameter;
  if (const auto scalar = scalar_of(variable.type))
    parameter.type = ElementType{*scalar, variable.components};
  parameter.is_untyped = variable.components == 1 && variable.size <= sizeof(std::uint64_t) &&
                         (ptx::kUntyped | ptx::kUnsigned | ptx::kSigned).has(variable.type);
  return parameter;
}

/// The kernel's first line in the source that the PTX was made from, or else its own place.
SourceLocation place_of(const ptx::Function& kernel, const ptx::Module& module) {
  for (const ptx::Statement& statement : kernel.body) {
    const auto* mark = std::get_if<ptx::LineMark>(&statement);
    if (mark == nullptr || mark->inlined_at || mark->point.line == 0) continue;
    const auto file = module.files.find(mark->point.file);
    if (file != module.files.end()) return {file->second, mark->point.line, mark->point.column};
  }
  return module.where(kernel.at);
}

/// Gives the kernels that share a name the longer one that `rename` makes from their symbols.
template <class Rename>
void lengthen_shared_names(std::vector<KernelSignature>& kernels, const Rename& rename) {
  std::map<std::string, unsigned> uses;
  for (const KernelSignature& kernel : kernels) ++uses[kernel.name];
  for (KernelSignature& kernel : kernels) {
    if (uses[kernel.name] > 1) kernel.name = rename(kernel.symbol);
  }
}

}  // namespace

std::vector<KernelSignature> signatures_of(const ptx::Module& module) {
  const References references(module);
  const std::uint64_t constant_bytes = constant_bytes_of(module);
  std::vector<KernelSignature> kernels;
  for (const ptx::Function& function : module.functions) {
    if (!function.is_kernel || !function.is_defined) continue;
    KernelSignature kernel{.name = source_name(function.name),
                           .where = place_of(function, module),
                           .required_local_size = function.required_threads,
                           .local_bytes = references.shared_bytes(function.name),
                           .api = Api::Cuda,
                           .symbol = function.name,
                           .constant_bytes = constant_bytes};
    if (function.max_threads) kernel.max_group_size = volume(*function.max_threads);
    for (const ptx::Variable& parameter : function.parameters) {
      kernel.parameters.push_back(parameter_of(parameter, function.name));
      kernel.parameter_bytes = followed_by(kernel.parameter_bytes, parameter);
    }
    kernels.push_back(std::move(kernel));
  }
  lengthen_shared_names(kernels, source_name_with_parameters);
  lengthen_shared_names(kernels, std::identity());
  return kernels;
}

}  // namespace kernscope::core::cuda
