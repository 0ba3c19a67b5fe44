#include "library/session/run/bound_plan.hpp"

#include <algorithm>

#include "library/session/run/backends.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/source/build_options.hpp"
#include "model/source/included_files.hpp"

namespace kernscope::core {
namespace {

bool has_unresolved_type(const KernelSignature& kernel) {
  return std::ranges::any_of(kernel.parameters,
                             [](const Parameter& parameter) { return parameter.size == 0; });
}

bool are_twins(const KernelSignature& a, const KernelSignature& b) {
  if (a.api == Api::Cuda) return a.symbol == b.symbol && a.parameters.size() == b.parameters.size();
  return names_of(a.parameters) == names_of(b.parameters);
}

/// OpenCL drivers report a parameter's typedef by name only, and PTX has neither the source's names nor its
/// types. Our own front end knows them.
void resolve_parameters(std::vector<KernelSignature>& kernels, const ProgramSource& source) {
  if (language_of(source.path) != Language::CudaCpp && std::ranges::none_of(kernels, has_unresolved_type))
    return;
  std::vector<KernelSignature> resolved;
  try {
    resolved = read_signatures(source);
  } catch (const InputError&) {
    return;  // It uses something of that device's. Values with their types given still work.
  }
  for (KernelSignature& kernel : kernels) {
    const KernelSignature* twin = find_named(resolved, kernel.name);
    if (twin != nullptr && are_twins(*twin, kernel)) kernel.parameters = twin->parameters;
  }
}

}  // namespace

BuiltProgram build_source(const ProgramSource& source, Backend& backend) {
  BuiltProgram program = backend.build(source);
  if (!backend.device().is_emulator) resolve_parameters(program.kernels, source);
  return program;
}

BuiltProgram build_plan(const LaunchPlan& plan, Backend& backend) {
  blame(plan.options_where, [&] { check_build_options(plan.source); });
  // A compiler may read them out of our sight, and no output must replace them.
  included_files(plan.source);
  return build_source(plan.source, backend);
}

const KernelSignature& kernel_of(const PlannedLaunch& planned, const LaunchPlan& plan,
                                 const std::vector<KernelSignature>& kernels) {
  return *blame(planned.kernel_where,
                [&] { return &find_kernel(kernels, planned.kernel, api_of(plan.source.path)); });
}

BoundLaunch bind_launch(const PlannedLaunch& planned, const LaunchPlan& plan, const BuiltProgram& program,
                        const std::map<std::string, BufferHandle>& buffers) {
  const KernelSignature* kernel = &kernel_of(planned, plan, program.kernels);
  BoundArguments bound = bind_arguments(planned, *kernel, plan, buffers);
  return {kernel,
          {program.handle, kernel->name, planned.geometry, std::move(bound.arguments), planned.shared_bytes},
          std::move(bound.warnings)};
}

}  // namespace kernscope::core
