#pragma once

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// A launch's sizes and arguments as a form shows them.
struct LaunchFields {
  struct Argument {
    std::string name;
    std::string declaration;
    std::string text;
    bool is_editable = false;

    bool operator==(const Argument&) const = default;
  };
  std::string outer;  ///< The global size, or for CUDA the grid.
  std::string local;
  std::vector<Argument> arguments;  ///< In the launch's order.

  bool operator==(const LaunchFields&) const = default;
};

LaunchFields fields_of(const PlannedLaunch& launch, const KernelSignature& kernel);

/// Throws InputError for a field that cannot be read.
PlannedLaunch with_fields(PlannedLaunch launch, const KernelSignature& kernel, const LaunchFields& fields);

struct Fit {
  std::vector<std::string> faults;
  std::optional<LaunchFields> mended;  ///< The nearest sizes that fit, if there are any.
};

/// Compiles nothing, so it is quick enough for each key that is typed.
Fit check_fit(const LaunchPlan& plan, std::size_t launch, const KernelSignature& kernel,
              const LaunchFields& fields, const DeviceLimits& limits);

}  // namespace kernscope::core
