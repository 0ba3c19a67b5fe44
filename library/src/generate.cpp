#include "library/src/generate.hpp"

#include <fmt/format.h>

#include "library/src/dialect.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1::detail {
namespace {

using Space = Parameter::Space;

void check_name(std::string_view kind, const std::string& name) {
  if (!is_identifier(name)) throw InputError(fmt::format("'{}' cannot name a {}", printable(name), kind));
}

std::string substituted(std::string_view text, const Function& function) {
  std::string result;
  for (std::size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos)
      throw InputError(fmt::format("function '{}': a ${{ is not closed", function.name));
    const std::string_view key = text.substr(start + 2, end - start - 2);
    const Definition* found = find_named(function.substitutions, key);
    if (found == nullptr) {
      throw InputError(fmt::format("function '{}': {}", function.name,
                                   unknown_name("substitution", key, names_of(function.substitutions))));
    }
    result.append(text.substr(0, start)).append(found->text);
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

/// An inner block lets each pointer take the name of the parameter that holds its offset.
std::string with_pointers(const std::vector<Definition>& locals, const std::string& body) {
  if (locals.empty()) return body;
  std::string starts = "extern __shared__ __align__(16) char kernscope_local[];\n";
  std::string pointers;
  for (const auto& [name, type] : locals) {
    starts += fmt::format("  char* kernscope_at_{0} = kernscope_local + {0};\n", name);
    pointers += fmt::format("  {0}* {1} = ({0}*)kernscope_at_{1};\n", type, name);
  }
  return fmt::format("{}  {{\n{}  {}\n  }}", starts, pointers, trimmed(body));
}

/// In the order of their first mention.
class Definitions {
 public:
  explicit Definitions(std::string_view kind) : kind_(kind) {}

  void add(const Definition& definition) {
    const Definition* earlier = find_named(all, definition.name);
    if (earlier == nullptr) all.push_back(definition);
    if (earlier == nullptr || earlier->text == definition.text) return;
    throw InputError(fmt::format("{} '{}' is given as both '{}' and '{}'", kind_, definition.name,
                                 earlier->text, definition.text));
  }

  std::vector<Definition> all;

 private:
  std::string_view kind_;
};

class Generator {
 public:
  explicit Generator(Language language) : language_(language) {}

  Generated run(const Module& module) && {
    add_definitions({.defines = module.defines, .typedefs = module.typedefs});
    for (const Function& function : module.functions) add(function, false);
    for (const KernelFunction& kernel : module.kernels) add_kernel(kernel);
    for (auto& [name, declared] : declared_) {
      for (Declared& parameter : *declared) parameter.type = resolved(parameter.type);
    }

    std::string text;
    for (const Definition& define : defines_.all) {
      text += fmt::format("#define {} {}\n", define.name, fmt::join(split(define.text, '\n'), " \\\n"));
      taken_.insert(define.name.substr(0, define.name.find('(')));
    }
    std::string rest;
    for (const Definition& type : typedefs_.all) rest += typedef_text(type);
    for (const Definition& function : functions_.all) rest += '\n' + function.text;
    // The user's defines come after the preamble, whose own words they must not change.
    result_.text = preamble(language_, words_in(text + rest), taken_) + text + rest;
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_cuda() const { return language_ == Language::Cuda; }

  [[nodiscard]] std::string resolved(std::string type) const {
    for (std::size_t step = 0; step < typedefs_.all.size(); ++step) {
      if (const Definition* meaning = find_named(typedefs_.all, type)) type = meaning->text;
    }
    return type;
  }

  [[nodiscard]] std::string typedef_text(const Definition& type) const {
    const std::string base = resolved(type.name);
    std::string conversion = "(x)";
    if (opencl_element_type(base))
      conversion = is_cuda() ? fmt::format("(({})(x))", base) : fmt::format("convert_{}(x)", base);
    return fmt::format("typedef {0} {1};\n#define convert_{1}(x) {2}\n", type.text, type.name, conversion);
  }

  void add_definitions(const Function& function) {
    for (const Definition& define : function.defines) {
      check_name("define", define.name.substr(0, define.name.find('(')));
      defines_.add({define.name, substituted(define.text, function)});
    }
    for (const Definition& type : function.typedefs) {
      check_name("typedef", type.name);
      taken_.insert(type.name);
      typedefs_.add({type.name, substituted(type.text, function)});
    }
  }

  /// CUDA has no local pointers as parameters: they arrive as offsets, and `locals` gets their types and
  /// names.
  std::string declaration(const Parameter& parameter, const Function& function, bool is_kernel,
                          std::vector<Definition>& locals) {
    check_name("parameter", parameter.name);
    if (parameter.name == "channel")
      throw InputError("'channel' cannot name a parameter, since some OpenCL compilers reserve it");
    if (is_kernel && parameter.space == Space::Private) {
      throw InputError(
          fmt::format("kernel '{}' cannot take the private pointer '{}'", function.name, parameter.name));
    }
    taken_.insert(parameter.name);
    const bool is_const = parameter.is_read_only || (is_cuda() && parameter.space == Space::Constant);
    const std::string type = (is_const ? "const " : "") + substituted(parameter.type, function);
    if (parameter.space == Space::Scalar) return fmt::format("{} {}", type, parameter.name);
    if (is_cuda() && is_kernel && parameter.space == Space::Local) {
      locals.emplace_back(parameter.name, type);
      return "uint " + parameter.name;
    }
    constexpr auto kSpaces =
        std::to_array<std::string_view>({"", "global ", "constant ", "local ", "private "});
    return fmt::format("{}{}* {}", is_cuda() ? "" : kSpaces.at(static_cast<std::size_t>(parameter.space)),
                       type, parameter.name);
  }

  /// Returns its name.
  std::string add(const Function& function, bool is_kernel) {
    add_definitions(function);
    for (const Function& helper : function.helpers) add(helper, false);
    const std::string name = substituted(function.name, function);
    check_name(is_kernel ? "kernel" : "function", name);
    taken_.insert(name);

    std::vector<Definition> locals;
    const auto parameters = mapped(function.parameters, [&](const Parameter& one) {
      return declaration(one, function, is_kernel, locals);
    });
    std::string_view qualifier = is_kernel ? "kernel " : "";
    if (is_cuda()) qualifier = is_kernel ? "extern \"C\" __global__ " : "__device__ ";
    const std::string body = substituted(function.body, function);
    const std::string text = fmt::format(
        "{}{} {}({}) {{\n  {}\n}}\n", qualifier, substituted(function.returns, function), name,
        fmt::join(parameters, ", "), trimmed(is_cuda() ? with_pointers(locals, for_cuda(body)) : body));
    if (const Definition* earlier = find_named(functions_.all, name);
        earlier != nullptr && earlier->text != text)
      throw InputError(fmt::format("two different functions are called '{}'", name));
    functions_.add({name, text});
    return name;
  }

  void add_kernel(const KernelFunction& kernel) {
    const Function function{kernel.name,          kernel.parameters, kernel.body,     "void",
                            kernel.substitutions, kernel.defines,    kernel.typedefs, kernel.helpers};
    const std::string name = add(function, true);
    const auto declared = declared_[name] = std::make_shared<std::vector<Declared>>();
    Settings& settings = result_.kernels[name] = {.sizes = {.global = kernel.global, .local = kernel.local},
                                                  .declared = declared};
    for (const Parameter& parameter : kernel.parameters) {
      settings.defaults.push_back(parameter.value);
      declared->push_back({substituted(parameter.type, function), parameter.is_column_major,
                           parameter.space == Space::Local});
    }
  }

  Language language_;
  Definitions defines_{"define"};
  Definitions typedefs_{"typedef"};
  Definitions functions_{"function"};
  Words taken_;
  std::map<std::string, std::shared_ptr<std::vector<Declared>>> declared_;
  Generated result_;
};

}  // namespace

Generated generate(const Module& module, Language language) { return Generator(language).run(module); }

}  // namespace kernscope::v1::detail
