#include <algorithm>
#include <bit>
#include <stdexcept>

#include "model/languages/ptx/syntax.hpp"
#include "tests/fuzz/targets.hpp"

namespace kernscope::core::test {
namespace {

using namespace ptx;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void check_pointers(const std::vector<Relocation>& pointers, const Bytes& bytes) {
  for (const Relocation& pointer : pointers) {
    require(pointer.at + pointer.size <= bytes.size(), "a relocation lies inside its bytes");
  }
}

void check_variable(const Variable& variable) {
  require(variable.size <= kMaxBufferBytes, "a variable's size is bounded");
  require(variable.initial.size() <= variable.size, "an initialiser fits its variable");
  require(std::has_single_bit(variable.alignment), "an alignment is a power of two");
  check_pointers(variable.pointers, variable.initial);
}

void check_function(const Function& function) {
  std::ranges::for_each(function.results, check_variable);
  std::ranges::for_each(function.parameters, check_variable);
  int depth = 0;
  for (const Statement& statement : function.body) {
    if (const auto* variable = std::get_if<Variable>(&statement)) check_variable(*variable);
    if (std::holds_alternative<OpenScope>(statement)) ++depth;
    if (std::holds_alternative<CloseScope>(statement)) require(--depth >= 0, "scopes are balanced");
  }
  require(depth == 0, "scopes are balanced");
}

}  // namespace

void check_ptx(std::string_view text) {
  try {
    const Module module = parse(text, "fuzz.ptx");
    std::ranges::for_each(module.variables, check_variable);
    std::ranges::for_each(module.functions, check_function);
    for (const auto& [name, section] : module.sections) check_pointers(section.pointers, section.bytes);
  } catch (const InputError& error) {
    const auto& [file, line, column] = error.where();
    require(file == "fuzz.ptx" && line >= 1 && line <= std::ranges::count(text, '\n') + 1 && column >= 1,
            "an error has its place");
  }
}

}  // namespace kernscope::core::test
