#include "model/languages/il/generate.hpp"

#include <algorithm>

#include "model/languages/il/instructions.hpp"
#include "model/languages/il/opcodes.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::il {
namespace {

/// The code of an id register, in which a flat id fills all components.
std::string id_code(const std::string& name) {
  const std::string lowered = lower_case(name);
  const bool is_group = lowered.starts_with("vthreadgrp") || lowered == "vtgroupid";
  std::string_view id = lowered.starts_with("va") ? "get_global_id" : "get_local_id";
  std::string_view size = lowered.starts_with("va") ? "get_global_size" : "get_local_size";
  if (is_group) std::tie(id, size) = std::pair("get_group_id", "get_num_groups");
  if (is_among(lowered, "vabstid vtidingrp vthreadgrpid"))
    return fmt::format("{0}(0), {0}(1), {0}(2), 0", id);
  return fmt::format("({0}(2) * {1}(1) + {0}(1)) * {1}(0) + {0}(0)", id, size);
}

/// "i10" comes after "i9".
std::vector<std::string> names_starting(const Declarations& declarations, std::string_view prefix) {
  std::vector<std::string> names;
  for (const auto& [name, declared] : declarations.named) {
    if (name.substr(0, name.find_first_of("0123456789")) == prefix) names.push_back(name);
  }
  std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(name.size(), name); });
  return names;
}

class KernelWriter {
 public:
  explicit KernelWriter(const ProgramSource& source)
      : statements_(read_statements(source)),
        declarations_(read_declarations(statements_, source.path.string())),
        can_discard_(std::ranges::count(statements_, "discard", &Statement::opcode) != 0),
        registers_(declarations_, body_, can_discard_),
        result_{.kernel = Identifiers().claim(source.path.stem().string()),
                .is_compute = declarations_.is_compute,
                .group = declarations_.group,
                .max_threads = declarations_.max_threads} {}

  Translation run() && {
    result_.warnings = write_bodies(split_into_bodies(statements_), statements_.back(), registers_);
    code_.at(statements_.front().where.line);
    write_signature();
    write_variables();
    code_.append(body_);
    code_.at(statements_.back().where.line);
    code_.add("}}");
    result_.code = fmt::format(
        "{}{}{}{}", registers_.has_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", macros(),
        register_macros(), code_.text());
    warn_of_unwritten_outputs();
    for (Finding& warning : result_.warnings) warning.kernel = result_.kernel;
    return std::move(result_);
  }

 private:
  void write_signature() {
    std::vector<std::string> parameters;
    const auto add = [&](const std::string& name, std::string_view type, Port port) {
      parameters.push_back(fmt::format("global {}{}* {}", port.is_written ? "" : "const ", type, name));
      if (port.is_resource) parameters.push_back(fmt::format("int4 {}_layout", name));
      result_.ports.push_back(std::move(port));
    };
    for (const std::string& name : names_starting(declarations_, "i"))
      add(name, "uint", {name, true, true, false});
    for (const std::string& name : names_starting(declarations_, "cb"))
      add(name, "uint4", {name, false, true, false});
    for (const std::string& name : names_starting(declarations_, "o"))
      add(name, "uint", {name, true, false, true});
    if (registers_.used.contains("g")) add("g", "uint4", {"g[]", false, true, true});
    for (const std::string& name : names_starting(declarations_, "uav"))
      add(name, "uint", {name, false, true, true});
    if (declarations_.group)
      code_.add("__attribute__((reqd_work_group_size({})))", fmt::join(*declarations_.group, ", "));
    code_.add("kernel void {}({}) {{", result_.kernel, fmt::join(parameters, ", "));
  }

  void write_variables() {
    for (const std::string& name : names_starting(declarations_, "lds")) {
      const Declared& lds = declarations_.named.at(name);
      code_.at(lds.where.line);
      code_.add("local uint {}[{}];", name,
                (name == "lds" ? lds.stride * declarations_.threads() : lds.count) / 4);
    }
    for (const std::string& name : names_starting(declarations_, "x")) {
      code_.at(declarations_.named.at(name).where.line);
      code_.add("uint4 {}[{}];", name, declarations_.named.at(name).count);
    }
    code_.at(statements_.front().where.line);
    std::vector<std::pair<std::string, Bank>> used(registers_.used.begin(), registers_.used.end());
    std::ranges::sort(used, {},
                      [](const auto& one) { return std::tuple(one.second, one.first.size(), one.first); });
    for (const auto& [name, bank] : used) {
      if (bank == Bank::Temporary) code_.add("uint4 {} = 0;", name);
      if (bank == Bank::Literal)
        code_.add("const uint4 {} = (uint4)({:#x}u);", name,
                  fmt::join(declarations_.named.at(name).words, "u, "));
      if (bank == Bank::Id) code_.add("const uint4 {} = (uint4)({});", name, id_code(name));
      if (bank == Bank::Output && can_discard_) code_.add("uint4 {0}_value = 0, {0}_written = 0;", name);
      if (bank != Bank::Position) continue;
      code_.add(
          "const float4 {0} = (float4)((float)get_global_id(0){1}, (float)get_global_id(1){1}, 0.0f, 1.0f);",
          name, declarations_.has_whole_positions ? "" : " + 0.5f");
    }
  }

  void warn_of_unwritten_outputs() {
    for (const std::string& name : names_starting(declarations_, "o")) {
      if (registers_.written.contains(name)) continue;
      result_.warnings.push_back(
          {.kind = FindingKind::Uninitialized,
           .severity = Severity::Warning,
           .message = name + " is declared but never written, so its resource stays as it is",
           .where = declarations_.named.at(name).where});
    }
  }

  std::vector<Statement> statements_;
  Declarations declarations_;
  bool can_discard_;
  CodeWriter code_;
  CodeWriter body_ = CodeWriter::for_body();
  Registers registers_;
  Translation result_;
};

}  // namespace

Translation generate(const ProgramSource& source) { return KernelWriter(source).run(); }

}  // namespace kernscope::core::il
