#include "emulator/compiler/cache/sought_files.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>

#include "model/source/build_options.hpp"
#include "model/source/cpp_tokens.hpp"

namespace kernscope::core::emulator {
namespace {

using Tokens = llvm::ArrayRef<CppToken>;

bool is_quoted(const CppToken& token) { return token.is_literal && token.text.starts_with('"'); }
bool is_probe(const CppToken& token) { return token.text.starts_with("__has_include"); }

/// Each directive's tokens after the `#`.
void for_each_directive(const std::string& text, llvm::function_ref<void(Tokens)> visit) {
  const std::vector<CppToken> tokens = lex_cpp(text);
  for (Tokens rest = tokens; !rest.empty();) {
    const Tokens line =
        rest.take_while([&](const CppToken& token) { return token.directive == rest[0].directive; });
    if (line[0].directive != 0 && line.size() > 2) visit(line.drop_front());
    rest = rest.drop_front(line.size());
  }
}

/// What is written out in a `__has_include` counts too.
std::vector<std::string> names_sought(const std::string& text) {
  std::vector<std::string> names = names_in_directives(text);
  for_each_directive(text, [&](Tokens line) {
    if (llvm::any_of(line, is_probe))
      llvm::append_range(names, names_in_directives(
                                    "#include " + std::string(line[0].text.begin(), line.back().text.end())));
  });
  return names;
}

/// Which macros are used as the names of files, and whether those are all plain to see.
class NamingMacros {
 public:
  void read(const std::string& text) {
    for_each_directive(text, [&](Tokens line) {
      const bool defines = line[0] == "define";
      if (defines)
        is_quoted_.try_emplace(std::string(line[1].text), true).first->second &=
            line.size() == 3 && is_quoted(line[2]);
      if (line[0].text.starts_with("include") && line[1].is_word) used_.emplace(line[1].text);
      for (const auto [at, token] : llvm::enumerate(line)) {
        if (!is_probe(token)) continue;
        const CppToken* operand = at + 2 < line.size() && line[at + 1] == "(" ? &line[at + 2] : nullptr;
        // In a macro it may be given anything.
        is_hidden_ |= defines && (operand == nullptr || !is_quoted(*operand));
        if (operand != nullptr && operand->is_word) used_.emplace(operand->text);
      }
    });
  }

  [[nodiscard]] bool are_plain() const {
    return !is_hidden_ && llvm::all_of(used_, [&](const std::string& name) {
      return is_quoted_.contains(name) && is_quoted_.at(name);
    });
  }

 private:
  std::map<std::string, bool> is_quoted_;  ///< In each of its definitions.
  std::set<std::string> used_;
  bool is_hidden_ = false;
};

}  // namespace

std::optional<std::vector<IncludedFile>> sought_files(const ProgramSource& source) {
  std::vector<IncludedFile> files = included_files(source, names_sought);
  NamingMacros macros;
  macros.read(source.text);
  for (const IncludedFile& file : files) macros.read(file.text);
  for (const std::string& option : nvrtc_options(source)) {
    const auto [name, value] = llvm::StringRef(option).split('=');
    if (name.starts_with("-D")) macros.read("#define " + name.substr(2).str() + ' ' + value.str());
  }
  return macros.are_plain() ? std::optional(std::move(files)) : std::nullopt;
}

}  // namespace kernscope::core::emulator
