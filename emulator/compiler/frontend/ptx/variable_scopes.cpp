// The DWARF gives a block as two labels, between which all of its code lies, and perhaps some other code. So
// a variable may seem to be in scope a little too long, but never too briefly.

#include "emulator/compiler/frontend/ptx/variable_scopes.hpp"

#include <vector>

namespace kernscope::core::emulator::ptx {
namespace {

using namespace kernscope::core::ptx;  // NOLINT(google-build-using-namespace): the syntax is this folder's
                                       // subject.

struct Jump {
  std::size_t from;
  std::string_view target;
};

}  // namespace

std::multimap<std::string, ScopeChange> find_scope_changes(
    const Function& function, std::span<const SourceDeclarations::Local> locals) {
  if (locals.empty()) return {};
  std::map<std::string_view, std::size_t> positions;
  std::vector<Jump> jumps;
  for (std::size_t at = 0; at < function.body.size(); ++at) {
    if (const auto* label = std::get_if<Label>(&function.body[at])) positions[label->name] = at;
    if (const auto* list = std::get_if<TargetList>(&function.body[at])) {
      for (const std::string& target : list->targets) jumps.push_back({at, target});
    }
    const auto* instruction = std::get_if<Instruction>(&function.body[at]);
    if (instruction != nullptr && instruction->opcode == "bra" && !instruction->operands.empty())
      jumps.push_back({at, instruction->operands.front().name});
  }
  std::multimap<std::string, ScopeChange> changes;
  for (const SourceDeclarations::Local& local : locals) {
    if (!positions.contains(local.scope_start) || !positions.contains(local.scope_end)) continue;
    const auto is_inside = [start = positions.at(local.scope_start), end = positions.at(local.scope_end)](
                               std::size_t at) { return at >= start && at < end; };
    changes.insert({{local.scope_start, {local.offset, true}}, {local.scope_end, {local.offset, false}}});
    for (const auto& [from, target] : jumps) {
      const auto to = positions.find(target);
      if (to != positions.end() && is_inside(from) != is_inside(to->second))
        changes.emplace(target, ScopeChange{local.offset, is_inside(to->second)});
    }
  }
  return changes;
}

}  // namespace kernscope::core::emulator::ptx
