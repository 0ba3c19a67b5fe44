#include <map>
#include <utility>

#include "model/languages/ptx/grammar.hpp"

namespace kernscope::core::ptx {
namespace {

class BodyFinder {
 public:
  explicit BodyFinder(Module& module) {
    for (Function& function : module.functions) unreached_.emplace(function.name, &function);
    // Any function whose address is taken may be called through a pointer.
    for (const Variable& variable : module.variables) reach_pointers_in(variable);
    for (const Function& function : module.functions) {
      for (const Statement& statement : function.body) {
        if (const auto* variable = std::get_if<Variable>(&statement)) reach_pointers_in(*variable);
        const auto* names = std::get_if<Instruction>(&statement);
        if (names == nullptr || names->opcode == "call") continue;
        for (const Operand& operand : names->operands)
          reach(operand.name.starts_with("%envreg") ? function.name : operand.name);
      }
    }
  }

  std::vector<Function*> from(const std::string& kernel) && {
    reach(kernel);
    for (std::size_t next = 0; next < reached_.size();) {
      const Function& function = *reached_[next++];
      reach(function.alias_of);
      for (const Statement& statement : function.body) {
        if (const auto* names = std::get_if<Instruction>(&statement)) {
          for (const Operand& operand : names->operands) reach(operand.name);
        }
      }
    }
    return std::move(reached_);
  }

 private:
  void reach(std::string_view name) {
    if (const auto function = unreached_.extract(name)) reached_.push_back(function.mapped());
  }
  void reach_pointers_in(const Variable& variable) {
    for (const Relocation& pointer : variable.pointers) reach(pointer.symbol);
  }

  std::map<std::string_view, Function*> unreached_;
  std::vector<Function*> reached_;
};

}  // namespace

Module with_bodies(Module module, std::string_view text, const std::string& kernel) {
  for (Function* function : BodyFinder(module).from(kernel)) {
    const std::optional<Place> start = std::exchange(function->outlined, std::nullopt);
    if (!start) continue;
    Reader reader(text, module.file, *start);
    DebugDirectives debug(reader, module);
    function->body.clear();
    read_body(reader, debug, *function, false);
    debug.resolve_names(*function);
  }
  return module;
}

}  // namespace kernscope::core::ptx
