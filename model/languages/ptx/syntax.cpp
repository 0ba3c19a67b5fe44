#include "model/languages/ptx/syntax.hpp"

#include <fmt/format.h>

#include <charconv>

#include "model/languages/ptx/grammar.hpp"

namespace kernscope::core::ptx {
namespace {

constexpr unsigned kNewestMajorVersion = 9;

/// Takes a number off the front of `text`.
std::optional<unsigned> take_number(std::string_view& text) {
  unsigned number = 0;
  const char* first = std::to_address(text.begin());
  const auto [end, error] = std::from_chars(first, first + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - first);
  return number;
}

/// 90 for "sm_90", "sm_90a" and "compute_90".
std::optional<unsigned> architecture_of(std::string_view name) {
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  name.remove_prefix(name.find('_') + 1);
  const std::optional<unsigned> number = take_number(name);
  return name.empty() || name == "a" || name == "f" ? number : std::nullopt;
}

class ModuleReader {
 public:
  ModuleReader(std::string_view text, const std::string& file, Bodies bodies)
      : bodies_(bodies), reader_(text, file), module_{.file = file}, debug_(reader_, module_) {}

  Module read() {
    read_version();
    if (!reader_.sees(".target")) reader_.fail_expected("'.target'");
    while (!reader_.sees(Token::Kind::End)) read_directive();
    debug_.resolve();
    return std::move(module_);
  }

 private:
  void read_version() {
    if (!reader_.accept(".version")) reader_.fail_expected("'.version', with which PTX starts");
    const Position at = reader_.peek().at;
    std::string_view text = reader_.peek().text;
    const std::optional<unsigned> major = take_number(text);
    if (!major || *major == 0 || text.size() != 2 || !reader_.sees(Token::Kind::Double) || text[0] != '.') {
      reader_.fail_expected("a version such as 8.0");
    }
    if (*major > kNewestMajorVersion) {
      reader_.fail(at, fmt::format("PTX ISA {} is not supported: the newest is {}.x", reader_.peek().text,
                                   kNewestMajorVersion));
    }
    module_.version = *major * 10 + (text[1] - '0');
    reader_.take();
  }

  void read_target() {
    const Position start = reader_.peek().at;
    do {
      const Token token = reader_.expect(Token::Kind::Word, "a target such as sm_90");
      if (const std::optional<unsigned> architecture = architecture_of(token.text)) {
        module_.target = *architecture;
      } else if (token.text == "debug") {
        module_.debug = true;
      } else if (token.text == "map_f64_to_f32") {
        module_.map_f64_to_f32 = true;
      } else if (token.text != "texmode_unified" && token.text != "texmode_independent") {
        reader_.fail(token.at, fmt::format("unknown target '{}'", token.text));
      }
    } while (reader_.accept(","));
    if (module_.target == 0) reader_.fail(start, ".target must name an architecture such as sm_90");
  }

  void read_address_size() {
    const Position at = reader_.peek().at;
    const unsigned size = reader_.small_integer("an address size");
    if (size != 64)
      reader_.fail(at, fmt::format(".address_size {} is not supported: addresses have 64 bits", size));
  }

  void read_alias() {
    Function& alias = read_function_name();
    reader_.expect(",");
    const Position at = reader_.peek().at;
    const Function& original = read_function_name();
    if (alias.is_defined || !alias.alias_of.empty()) {
      reader_.fail(at, fmt::format("'{}' is already defined, so it cannot be an alias", alias.name));
    }
    if (&alias == &original || !original.alias_of.empty()) {
      reader_.fail(at, fmt::format("'{}' is itself an alias", original.name));
    }
    alias.alias_of = original.name;
    reader_.expect(";");
  }

  Function& read_function_name() {
    const Token token = reader_.expect(Token::Kind::Word, "a function's name");
    const auto found = functions_.find(std::string(token.text));
    if (found == functions_.end())
      reader_.fail(token.at, fmt::format("no function '{}' is declared", token.text));
    return module_.functions[found->second];
  }

  void read_directive() {
    if (debug_.accept() || accept_pragma(reader_) || reader_.accept(";")) return;
    if (reader_.accept(".target")) {
      read_target();
    } else if (reader_.accept(".address_size")) {
      read_address_size();
    } else if (reader_.accept(".alias")) {
      read_alias();
    } else if (reader_.accept(".loc")) {
      debug_.read_line_mark();
    } else {
      read_definition();
    }
  }

  void read_definition() {
    const bool external = read_linkage(reader_);
    if (reader_.sees(".entry") || reader_.sees(".func")) {
      const bool outlines = bodies_ == Bodies::Outlined || (bodies_ != Bodies::Whole && !module_.debug);
      add(read_function(reader_, debug_, module_.version, outlines));
      return;
    }
    if (!sees_declaration(reader_)) reader_.fail_expected("a kernel, a function or a variable");
    for (Variable& variable : read_declaration(reader_, external)) add(std::move(variable));
  }

  [[noreturn]] void fail_twice(const std::string& name, Position at, Position earlier) const {
    reader_.fail(at, fmt::format("'{}' is already defined, on line {}", name, earlier.line));
  }

  void add(Function function) {
    if (const auto other = variables_.find(function.name); other != variables_.end()) {
      fail_twice(function.name, function.at, module_.variables[other->second].at);
    }
    const auto [found, is_new] = functions_.emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
      return;
    }
    Function& earlier = module_.functions[found->second];
    if (!function.is_defined) return;
    if (earlier.is_defined || !earlier.alias_of.empty()) fail_twice(function.name, function.at, earlier.at);
    earlier = std::move(function);
  }

  void add(Variable variable) {
    if (const auto other = functions_.find(variable.name); other != functions_.end()) {
      fail_twice(variable.name, variable.at, module_.functions[other->second].at);
    }
    const auto [found, is_new] = variables_.emplace(variable.name, module_.variables.size());
    if (is_new) {
      module_.variables.push_back(std::move(variable));
      return;
    }
    Variable& earlier = module_.variables[found->second];
    if (variable.external) return;
    if (!earlier.external) fail_twice(variable.name, variable.at, earlier.at);
    earlier = std::move(variable);
  }

  Bodies bodies_;
  Reader reader_;
  Module module_;
  DebugDirectives debug_;
  // Indices into the module's lists.
  std::map<std::string, std::size_t> functions_;
  std::map<std::string, std::size_t> variables_;
};

}  // namespace

Module parse(std::string_view text, const std::string& file, Bodies bodies) {
  return ModuleReader(text, file, bodies).read();
}

}  // namespace kernscope::core::ptx
