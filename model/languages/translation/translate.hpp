#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/languages/translation/translated_from.hpp"
#include "model/plan/launch_plan.hpp"

// Stencils and AMD IL become OpenCL C as their plan is read, so nothing that runs a plan has to know them.
namespace kernscope::core {

/// Turns a plan for one of those languages into an ordinary one, and leaves any other as it is. Throws
/// InputError.
LaunchPlan translated(LaunchPlan plan);

/// A copy of a stencil's plan for a device that has less room than most; for all others, nothing.
std::optional<LaunchPlan> fitted_to(const LaunchPlan& plan, const DeviceLimits& limits);

/// What a launch has to bind.
struct Socket {
  std::string name;
  ArrayType example;
  bool is_read = false;
  bool has_own_shape = false;  ///< A table, whose length is declared.
};

/// Of an untranslated source, in the order of positional arguments.
std::vector<Socket> sockets_of(const ProgramSource& source);

/// The argument for each of `names`, which must be a buffer. Throws InputError, which calls the names `kind`.
std::vector<const PlannedArgument*> buffer_arguments(const PlannedLaunch& launch,
                                                     const std::vector<std::string>& names,
                                                     std::string_view kind);

/// Makes `code` the source's text, and keeps what it replaces in the translated_from.
void replace_text(ProgramSource& source, std::string code, TranslatedFrom translated_from);

}  // namespace kernscope::core
