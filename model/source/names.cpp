#include "model/source/names.hpp"

#include <cxxabi.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <memory_resource>

namespace kernscope::core::cuda {
namespace {

struct Demangled {
  std::string name;
  std::string parameters;  ///< With their parentheses; empty for a variable.
};

/// Erases the scopes that the source never names: anonymous namespaces, and NVCC's for internal linkage.
void erase_hidden_scopes(std::string& text) {
  for (const std::string_view start : {"(anonymous namespace)", "_INTERNAL_"}) {
    for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
      const std::size_t end = text.find_first_of(":(<>, ", at + start.size());
      const bool is_scope = (at == 0 || std::string_view(" (<:").find(text[at - 1]) != std::string::npos) &&
                            end != std::string::npos && text[end] == ':';
      if (is_scope) {
        text.erase(at, end + 2 - at);
      } else {
        ++at;
      }
    }
  }
}

namespace itanium = llvm::itanium_demangle;

// NOLINTBEGIN(readability-identifier-naming): these are the parser's names.
struct Arena {
  template <class Node, class... Arguments>
  Node* makeNode(Arguments&&... arguments) {
    return new (memory.allocate(sizeof(Node))) Node(std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(std::size_t count) { return memory.allocate(count * sizeof(void*)); }

  std::pmr::monotonic_buffer_resource memory;
};
// NOLINTEND(readability-identifier-naming)

/// As nm and gdb spell it, and so as reports and suppressions have it. LLVM spells lambdas and templates
/// otherwise.
std::string spelled(const std::string& mangled) {
  const std::unique_ptr<char, decltype(&std::free)> result(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  std::string text = result ? result.get() : "";
  erase_hidden_scopes(text);
  return text;
}

/// LLVM's parser says where the name ends, and whether it lies inside a function.
Demangled demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {std::string(symbol)};
  // Compilers number their copies of a function after a dollar sign.
  const std::string mangled(symbol.substr(0, std::min(symbol.find("_$_"), symbol.find('$'))));
  const std::string whole = spelled(mangled);
  if (whole.empty()) return {std::string(symbol)};

  itanium::ManglingParser<Arena> parser(mangled.data() + 2, mangled.data() + mangled.size());
  decltype(parser)::NameState state(&parser);
  const itanium::Node* node = parser.parseName(&state);
  if (node == nullptr) return {whole};
  std::string name = spelled(mangled.substr(0, mangled.size() - parser.numLeft()));
  // A member function's qualifiers are mangled into its name, but belong after its parameters.
  for (int words = std::popcount<unsigned>(state.CVQualifiers) +
                   (state.ReferenceQualifier != itanium::FrefQualNone ? 1 : 0);
       words > 0; --words)
    name.resize(std::min(name.rfind(' '), name.size()));
  const std::size_t start = parser.numLeft() != 0 ? whole.rfind(name + '(') : std::string::npos;
  const std::string parameters = start != std::string::npos ? whole.substr(start + name.size()) : "";

  if (node->getKind() != itanium::Node::KLocalName) return {name, parameters};
  while (node->getKind() == itanium::Node::KLocalName)
    node = static_cast<const itanium::LocalName*>(node)->Entity;
  const std::size_t scope = name.rfind("::" + std::string(node->getBaseName()));
  return {scope != std::string::npos ? name.substr(scope + 2) : name, parameters};
}

std::string without_spaces(std::string_view name) {
  std::string text(name);
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::string source_name(std::string_view symbol) { return demangle(symbol).name; }

std::string source_name_with_parameters(std::string_view symbol) {
  const auto [name, parameters] = demangle(symbol);
  return name + parameters;
}

bool same_name(std::string_view a, std::string_view b) { return without_spaces(a) == without_spaces(b); }

bool answers_to(const KernelSignature& kernel, std::string_view name) {
  return same_name(kernel.name, name) || kernel.symbol == name ||
         same_name(source_name_with_parameters(kernel.symbol), name);
}

}  // namespace kernscope::core::cuda
