#include <algorithm>

#include "model/languages/il/instructions.hpp"

namespace kernscope::core::il {
namespace {

/// Within what OpenCL compilers take.
constexpr unsigned kMaxNesting = 128;
constexpr std::size_t kMaxStatements = 200'000;

class BodyWriter {
 public:
  BodyWriter(const Bodies& bodies, Registers& registers)
      : bodies_(bodies), registers_(registers), code_(registers.code) {}

  std::vector<Finding> run(const Statement& end) && {
    write(bodies_.main);
    registers_.start(end);
    registers_.flush_outputs();
    std::vector<Finding> warnings = registers_.unwritten.warnings();
    // A function that is never called must still be right.
    for (const auto& [label, body] : bodies_.functions) {
      if (called_.contains(label)) continue;
      code_.add("if (0) {{");
      write(body);
      code_.add("}}");
    }
    return warnings;
  }

 private:
  struct Call {
    const Body* body;
    std::string exit;  ///< Its label, once something jumps there.
  };

  [[nodiscard]] const Statement& statement() const { return registers_.statement(); }

  void write(const Body& body) {
    calls_.push_back({&body});
    for (const Statement* next : body) {
      registers_.start(*next);
      if (++statements_ > kMaxStatements)
        next->fail(fmt::format("with each call replaced by its function, the kernel has over {} statements",
                               kMaxStatements));
      if (code_.depth() > kMaxNesting)
        next->fail(fmt::format("blocks and calls nest more than {} deep", kMaxNesting));
      if (next->family == Family::Arithmetic) write_arithmetic(registers_);
      if (next->family == Family::Memory) write_memory_access(registers_);
      if (next->family == Family::Flow) write_flow(next == body.back());
    }
    if (!calls_.back().exit.empty()) code_.add("{}:;", calls_.back().exit);
    calls_.pop_back();
  }

  /// "if (...) ", or nothing if the statement has no condition. `more` operands follow the condition's.
  std::string guard(std::size_t more = 0, std::string_view options = "") {
    const auto component = [&](std::size_t operand, char type) {
      return registers_.read(registers_.source(operand), 0, type);
    };
    if (statement().opcode.ends_with('c')) {
      statement().allow("relop");
      statement().need_operands(2);
      const std::string left = component(0, 'b');
      return fmt::format("if ({}({}, {})) ", test_of(statement()), left, component(1, 'b'));
    }
    statement().allow(fmt::format("logicalz logicalnz{}", options));
    const bool if_zero = statement().has("logicalz");
    const bool is_conditional = if_zero || statement().has("logicalnz");
    if (if_zero && statement().has("logicalnz"))
      statement().fail("_logicalz and _logicalnz exclude each other");
    if (!is_conditional && is_among(statement().opcode, "if discard"))
      statement().fail(fmt::format("'{}' needs _logicalz or _logicalnz", statement().opcode));
    statement().need_operands(more + (is_conditional ? 1 : 0));
    return is_conditional ? fmt::format("if ({} {} 0) ", component(0, 'u'), if_zero ? "==" : "!=") : "";
  }

  void write_call() {
    const std::string condition = guard(1);
    const auto function = bodies_.functions.find(label_of(statement()));
    if (function == bodies_.functions.end())
      statement().fail(fmt::format("there is no 'func {}'", label_of(statement())));
    if (std::ranges::count(calls_, &function->second, &Call::body) != 0)
      statement().fail(
          fmt::format("function {} is still running here, and recursion is not supported", function->first));
    called_.insert(function->first);
    code_.add("{}{{", condition);
    if (!condition.empty()) registers_.unwritten.enter(false);
    write(function->second);
    if (!condition.empty()) registers_.unwritten.leave();
    code_.add("}}");
  }

  void write_return(bool is_last) {
    const std::string condition = guard(0, " dyn");
    if (is_last) return;
    std::string& exit = calls_.back().exit;
    if (exit.empty()) exit = fmt::format("exit{}", ++exits_);
    code_.add("{}goto {};", condition, exit);
    if (calls_.size() > 1) registers_.unwritten.may_skip();
  }

  void write_flow(bool is_last) {
    const std::string& opcode = statement().opcode;
    if (opcode == "call") {
      write_call();
    } else if (opcode == "ret") {
      write_return(is_last);
    } else if (opcode == "discard") {
      if (registers_.declarations.is_compute) statement().fail("only a pixel kernel can discard");
      code_.add("{}return;", guard());
    } else if (opcode.starts_with("break") || opcode.starts_with("continue")) {
      const bool is_break = opcode.starts_with("break");
      code_.add("{}{};", guard(0, " logicop"), is_break ? "break" : "continue");
      if (!is_break) registers_.unwritten.may_skip();
    } else if (opcode.starts_with("if")) {
      code_.add("{}{{", guard());
      registers_.unwritten.enter(false);
    } else {
      write_block_part();
    }
  }

  void write_block_part() {
    const std::string& opcode = statement().opcode;
    statement().allow("");
    statement().need_operands(opcode == "switch" || opcode == "case" ? 1 : 0);
    if (opcode == "else") {
      code_.add("}} else {{");
    } else if (opcode == "default") {
      code_.add("default:;");
    } else if (opcode == "case") {
      code_.add("case {}:;", label_of(statement()));
    } else if (opcode.starts_with("end")) {
      code_.add("}}");
      registers_.unwritten.leave();
    } else {
      if (opcode == "switch") code_.add("switch ({}) {{", registers_.read(registers_.source(0), 0, 'i'));
      if (opcode == "whileloop") code_.add("for (;;) {{");
      registers_.unwritten.enter(opcode == "whileloop");
    }
  }

  const Bodies& bodies_;
  Registers& registers_;
  CodeWriter& code_;
  std::vector<Call> calls_;
  std::set<std::int64_t> called_;
  std::size_t statements_ = 0;
  unsigned exits_ = 0;
};

}  // namespace

std::vector<Finding> write_bodies(const Bodies& bodies, const Statement& end, Registers& registers) {
  return BodyWriter(bodies, registers).run(end);
}

}  // namespace kernscope::core::il
