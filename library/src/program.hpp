#pragma once

#include <set>

#include "kernscope/v1/kernel.hpp"
#include "library/src/memory.hpp"

namespace kernscope::v1::detail {

/// One build, which lives as long as its back end.
struct Compiled {
  ProgramSource source;
  bool is_file = false;
  BuiltProgram built;

  // Only for commands.
  Suppressions suppressions;
  DiagnosticWriter writer{false};
  std::set<std::string> warned;  ///< So that a launch in a loop warns once.
  std::map<std::string, std::shared_ptr<Memory>> variables;
};

/// What a composed kernel says of a parameter, beyond its signature.
struct Declared {
  std::string type;  ///< With typedefs resolved.
  bool is_column_major = false;
  bool is_local = false;
};

struct Settings {
  GeometryLists sizes;
  std::uint64_t shared_bytes = 0;
  Submit how;
  // One for each parameter.
  std::vector<std::optional<Argument>> defaults;
  std::shared_ptr<const std::vector<Declared>> declared;
};

struct KernelState {
  BackendPointer backend;
  std::shared_ptr<Compiled> program;
  const KernelSignature* signature = nullptr;
  Settings settings;
};

struct ProgramState {
  BackendPointer backend;
  std::shared_ptr<Compiled> compiled;
  std::map<std::string, Settings> composed;  ///< By kernel.
};

std::shared_ptr<Compiled> compile(const BackendPointer& backend, ProgramSource source, bool is_file,
                                  const BuildOptions& options);

inline Program program_of(ProgramState state) {
  Program program(std::make_shared<const ProgramState>(std::move(state)));
  return program;
}

/// With the sizes that a translation has chosen.
Kernel configured(const Kernel& kernel, const Geometry& geometry, const Submit& how);

/// So that a finding shows the text that was built.
SourceLines lines_of(const ProgramSource& source);

}  // namespace kernscope::v1::detail
