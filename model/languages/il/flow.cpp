#include "model/languages/il/flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernscope::core::il {
namespace {

struct Block {
  const Statement* start;
  std::string_view closer;
  std::set<std::string> parts;  ///< Its else, or its cases.
};

class Splitter {
 public:
  Bodies run(const std::vector<Statement>& statements) && {
    for (const Statement& statement : statements) {
      if (has_ended_) statement.fail("nothing may follow 'end'");
      if (statement.family != Family::Header && statement.family != Family::Declaration) add(statement);
    }
    if (!has_ended_) {
      need_all_closed();
      statements.back().fail("the kernel's last statement must be 'end'");
    }
    return std::move(bodies_);
  }

 private:
  void need_all_closed() const {
    if (open_.empty()) return;
    const Block& block = open_.back();
    block.start->fail(fmt::format("this '{}' has no '{}'", block.start->opcode, block.closer));
  }

  Block& innermost(const Statement& statement, std::string_view closer, std::string_view opener) {
    if (open_.empty() || std::ranges::count(open_, closer, &Block::closer) == 0)
      statement.fail(fmt::format("'{}' has no '{}' before it", statement.opcode, opener));
    if (const Block& block = open_.back(); block.closer != closer) {
      statement.fail(fmt::format("'{}' comes before the '{}' of the '{}' on line {}", statement.opcode,
                                 block.closer, block.start->opcode, block.start->where.line));
    }
    return open_.back();
  }

  static void add_part(const Statement& statement, Block& block, const std::string& part) {
    if (!block.parts.insert(part).second) {
      statement.fail(fmt::format("the '{}' on line {} already has '{}'", block.start->opcode,
                                 block.start->where.line, part));
    }
  }

  /// Returns whether it is such a statement.
  bool change_body(const Statement& statement) {
    const std::string& opcode = statement.opcode;
    if (!is_among(opcode, "func endfunc endmain end")) return false;
    statement.allow("");
    statement.need_operands(opcode == "func" ? 1 : 0);
    if (opcode == "endfunc") {
      innermost(statement, "endfunc", "func");
      open_.pop_back();
    }
    need_all_closed();
    if (opcode == "endmain" && body_ != &bodies_.main) statement.fail("the main body has already ended");
    if (opcode == "func" && body_ != nullptr) statement.fail("functions come after 'endmain'");
    has_ended_ = opcode == "end";
    body_ = nullptr;
    if (opcode != "func") return true;
    const auto [function, is_new] = bodies_.functions.try_emplace(label_of(statement));
    if (!is_new) statement.fail(fmt::format("function {} is defined twice", function->first));
    body_ = &function->second;
    open_.push_back({&statement, "endfunc"});
    return true;
  }

  void check_nesting(const Statement& statement) {
    const std::string& opcode = statement.opcode;
    using Pair = std::pair<std::string_view, std::string_view>;
    for (const auto& [opener, closer] :
         {Pair{"if", "endif"}, {"whileloop", "endloop"}, {"switch", "endswitch"}}) {
      if (opcode == opener || (opcode == "ifc" && opener == "if")) open_.push_back({&statement, closer});
      if (opcode != closer) continue;
      innermost(statement, closer, opener);
      open_.pop_back();
    }
    if (opcode == "else") add_part(statement, innermost(statement, "endif", "if"), opcode);
    if (opcode == "case" || opcode == "default") {
      add_part(statement, innermost(statement, "endswitch", "switch"),
               opcode == "case" ? fmt::format("case {}", label_of(statement)) : opcode);
    }
    const auto is_inside = [&](std::string_view closer) {
      return std::ranges::count(open_, closer, &Block::closer) != 0;
    };
    if (opcode.starts_with("continue") && !is_inside("endloop"))
      statement.fail("'continue' is outside any loop");
    if (opcode.starts_with("break") && !is_inside("endloop") && !is_inside("endswitch"))
      statement.fail("'break' is outside any loop or switch");
  }

  void add(const Statement& statement) {
    if (change_body(statement)) return;
    if (body_ == nullptr) statement.fail("after 'endmain', an instruction must be inside a 'func'");
    if (statement.family == Family::Flow) check_nesting(statement);
    body_->push_back(&statement);
  }

  Bodies bodies_;
  Body* body_ = &bodies_.main;
  std::vector<Block> open_;
  bool has_ended_ = false;
};

}  // namespace

Bodies split_into_bodies(const std::vector<Statement>& statements) { return Splitter().run(statements); }

std::int64_t label_of(const Statement& statement) {
  if (statement.operands.empty()) statement.need_operands(1);
  return static_cast<std::int32_t>(statement.integer(statement.operands.back(), INT32_MIN, UINT32_MAX));
}

}  // namespace kernscope::core::il
