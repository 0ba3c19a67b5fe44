#include <fmt/format.h>

#include <set>

#include "model/languages/ptx/grammar.hpp"

namespace kernscope::core::ptx {
namespace {

constexpr std::size_t kMaxScopeDepth = 1000;

Size3 read_sizes(Reader& reader) {
  Size3 sizes{1, 1, 1};
  std::size_t axis = 0;
  do {
    const Position at = reader.peek().at;
    sizes[axis] = reader.small_integer("a size");
    if (sizes[axis] == 0) reader.fail(at, "a size must be at least 1");
  } while (++axis < sizes.size() && reader.accept(","));
  return sizes;
}

/// Skips a directive that only guides register allocation and scheduling.
bool accept_tuning(Reader& reader) {
  for (const std::string_view name : {".maxnreg", ".local_maxnreg", ".minnctapersm", ".maxnctapersm",
                                      ".maxclusterrank", ".abi_preserve", ".abi_preserve_control"}) {
    if (!reader.accept(name)) continue;
    reader.small_integer("a count");
    return true;
  }
  return reader.accept(".noreturn") || accept_pragma(reader);
}

void read_function_directives(Reader& reader, Function& function) {
  while (true) {
    const Position at = reader.peek().at;
    if (reader.accept(".reqntid")) {
      function.required_threads = read_sizes(reader);
    } else if (reader.accept(".maxntid")) {
      function.max_threads = read_sizes(reader);
    } else if (reader.accept(".reqnctapercluster")) {
      if (volume(read_sizes(reader)) > 1) function.cluster = at;
    } else if (reader.accept(".explicitcluster") || reader.accept(".blocksareclusters")) {
      function.cluster = at;
    } else if (!accept_tuning(reader)) {
      return;
    }
  }
}

void skip_prototype(Reader& reader) {
  if (reader.sees("(")) read_parameters(reader);
  reader.expect("_");
  if (reader.sees("(")) read_parameters(reader);
  while (accept_tuning(reader)) {
  }
}

Statement read_labelled(Reader& reader) {
  const Token label = reader.take();
  reader.expect(":");
  TargetList list{.at = label.at, .name = std::string(label.text)};
  if (reader.accept(".callprototype")) {
    skip_prototype(reader);
  } else if (reader.accept(".branchtargets") || reader.accept(".calltargets")) {
    do {
      const Position at = reader.peek().at;
      const std::string target = reader.name("a target");
      if (!reader.accept("<")) {
        list.targets.push_back(target);
        continue;
      }
      // `L<3>` stands for L0, L1 and L2.
      const unsigned count = reader.small_integer("a number of labels");
      constexpr std::size_t kBytesForAName = 32;
      if (!reader.afford(count * (kBytesForAName + target.size())))
        reader.fail(at, "there are too many targets");
      for (unsigned i = 0; i < count; ++i) list.targets.push_back(target + std::to_string(i));
      reader.expect(">");
    } while (reader.accept(","));
  } else {
    return Label{list.at, std::move(list.name)};
  }
  reader.expect(";");
  return list;
}

void read_directive(Reader& reader, DebugDirectives& debug, Function& function, bool declares_parameters) {
  if (debug.accept() || accept_pragma(reader)) return;
  if (reader.accept(".loc")) {
    function.body.emplace_back(debug.read_line_mark());
    return;
  }
  const bool external = read_linkage(reader);
  if (!sees_declaration(reader)) reader.fail_expected("an instruction, a label or a declaration");
  for (Variable& variable : read_declaration(reader, external)) {
    if (declares_parameters && variable.space == StateSpace::Parameter) {
      function.parameters.push_back(std::move(variable));
    } else {
      function.body.emplace_back(std::move(variable));
    }
  }
}

/// Reads all but instructions, which it leaves to `on_instruction`.
template <class Visit>
void read_statements(Reader& reader, DebugDirectives& debug, Function& function, bool declares_parameters,
                     const Visit& on_instruction) {
  const Position start = reader.take().at;
  std::size_t depth = 0;
  while (depth > 0 || !reader.accept("}")) {
    if (reader.sees(Token::Kind::End)) {
      reader.fail(start, fmt::format("the body of '{}' is never closed", function.name));
    }
    if (reader.accept("{")) {
      if (++depth > kMaxScopeDepth) {
        reader.fail(reader.peek().at, fmt::format("this is nested more than {} deep", kMaxScopeDepth));
      }
      function.body.emplace_back(OpenScope{});
    } else if (reader.accept("}")) {
      --depth;
      function.body.emplace_back(CloseScope{});
    } else if (reader.sees(Token::Kind::Directive) || reader.sees("@@DWARF")) {
      read_directive(reader, debug, function, declares_parameters && depth == 0);
    } else if (reader.sees(Token::Kind::Word) && reader.peek_second().text == ":") {
      function.body.push_back(read_labelled(reader));
    } else if (!reader.accept(";")) {
      on_instruction();
    }
  }
}

bool belongs_in_outline(const Statement& statement, bool& has_mark) {
  if (const auto* variable = std::get_if<Variable>(&statement))
    return variable->space != StateSpace::Register && variable->space != StateSpace::Parameter;
  if (const auto* mark = std::get_if<LineMark>(&statement))
    return !mark->inlined_at && mark->point.line != 0 && !std::exchange(has_mark, true);
  return std::holds_alternative<TargetList>(statement);
}

Instruction naming(std::string opcode, const std::set<std::string_view>& names) {
  Instruction instruction{.opcode = std::move(opcode)};
  for (const std::string_view name : names)
    instruction.operands.push_back({.kind = Operand::Kind::Name, .name = std::string(name)});
  return instruction;
}

}  // namespace

void read_body(Reader& reader, DebugDirectives& debug, Function& function, bool declares_parameters) {
  read_statements(reader, debug, function, declares_parameters,
                  [&] { function.body.emplace_back(read_instruction(reader)); });
}

void read_outline(Reader& reader, DebugDirectives& debug, Function& function) {
  function.outlined = reader.place();
  std::set<std::string_view> called;
  std::set<std::string_view> named;
  read_statements(reader, debug, function, false, [&] {
    if (reader.accept("@")) {
      reader.accept("!");
      reader.take();
    }
    std::set<std::string_view>& names = reader.take().text == "call" ? called : named;
    while (!reader.sees(Token::Kind::End) && !reader.accept(";")) {
      const Token token = reader.take();
      if (token.kind == Token::Kind::Word && (token.text[0] != '%' || token.text.starts_with("%envreg")))
        names.insert(token.text);
    }
  });
  std::vector<Statement> outline{naming("call", called), naming("mov", named)};
  bool has_mark = false;
  for (Statement& statement : function.body) {
    if (belongs_in_outline(statement, has_mark)) outline.push_back(std::move(statement));
  }
  function.body = std::move(outline);
}

bool accept_pragma(Reader& reader) {
  if (!reader.accept(".pragma")) return false;
  do {
    reader.expect(Token::Kind::String, "a string");
  } while (reader.accept(","));
  reader.expect(";");
  return true;
}

bool read_linkage(Reader& reader) {
  bool external = false;
  while (reader.sees(".extern") || reader.sees(".visible") || reader.sees(".weak") ||
         reader.sees(".common")) {
    if (reader.take().text == ".extern") external = true;
  }
  return external;
}

Function read_function(Reader& reader, DebugDirectives& debug, unsigned version, bool outlines) {
  Function function{.is_kernel = reader.take().text == ".entry"};
  read_attributes(reader);
  if (!function.is_kernel && reader.sees("(")) function.results = read_parameters(reader);
  function.at = reader.peek().at;
  function.name = reader.name(function.is_kernel ? "a kernel's name" : "a function's name");
  const bool has_list = reader.sees("(");
  if (has_list) function.parameters = read_parameters(reader);
  for (const Variable& parameter : function.parameters) {
    if (function.is_kernel && parameter.space != StateSpace::Parameter) {
      reader.fail(parameter.at, "a kernel's parameters must be in .param");
    }
  }
  read_function_directives(reader, function);
  function.is_defined = reader.sees("{");
  if (function.is_defined && outlines && version >= 20) {
    read_outline(reader, debug, function);
  } else if (function.is_defined) {
    // From ISA 2.0, a .param in a body is an argument of a call.
    read_body(reader, debug, function, function.is_kernel && !has_list && version < 20);
  } else if (!reader.accept(";") && (function.is_kernel || !reader.sees(Token::Kind::Directive))) {
    // Old compilers left the semicolon off a function's declaration.
    reader.fail_expected("'{' or ';'");
  }
  return function;
}

}  // namespace kernscope::core::ptx
