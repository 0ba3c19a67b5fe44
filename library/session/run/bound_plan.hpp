#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// A device's kernels get the parameters that only our own front end knows.
BuiltProgram build_source(const ProgramSource& source, Backend& backend);
/// The same, with a mistake in the options placed in the launch file.
BuiltProgram build_plan(const LaunchPlan& plan, Backend& backend);

/// Throws InputError at its name.
const KernelSignature& kernel_of(const PlannedLaunch& planned, const LaunchPlan& plan,
                                 const std::vector<KernelSignature>& kernels);

struct BoundLaunch {
  const KernelSignature* kernel = nullptr;  ///< In the program.
  Launch launch;
  std::vector<Finding> warnings;
};

/// Throws InputError at the kernel name or the argument that does not fit.
BoundLaunch bind_launch(const PlannedLaunch& planned, const LaunchPlan& plan, const BuiltProgram& program,
                        const std::map<std::string, BufferHandle>& buffers);

}  // namespace kernscope::core
