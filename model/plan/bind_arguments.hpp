#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// The kernel called `name`; with an empty name, the only one. Throws InputError with the valid names.
/// `api` words the error for a source without kernels.
const KernelSignature& find_kernel(const std::vector<KernelSignature>& kernels, const std::string& name,
                                   Api api = Api::OpenCL);

/// The parameter as it would be declared, such as "global const float* x", or "const float* x" in CUDA.
std::string declaration_of(const Parameter& parameter, Api api = Api::OpenCL);

/// A pointer to global or constant memory, or an integer of PTX that is wide enough to be one.
bool takes_buffer(const Parameter& parameter);

/// Whether a parameter of `wanted` may read an array of `held`. Halves are often handled as their bits, and
/// NumPy has no other form for bf16.
constexpr bool can_read_as(Scalar held, Scalar wanted) {
  return held == wanted || (held == Scalar::U16 && (wanted == Scalar::F16 || wanted == Scalar::BF16));
}

/// The numbers as a value of the parameter's type. Throws InputError if they do not fit.
ValueArgument convert(const Numbers& numbers, const Parameter& parameter, Api api);

ValueArgument sampler_value(const Sampler& sampler);
/// The value has been checked against a sampler parameter.
Sampler sampler_in(const ValueArgument& value);

struct BoundArguments {
  std::vector<Argument> arguments;
  std::vector<Finding> warnings;
};

/// Matches a launch's arguments to the kernel's parameters, and converts numbers to their types.
/// Throws InputError at the argument that does not fit.
BoundArguments bind_arguments(const PlannedLaunch& launch, const KernelSignature& kernel,
                              const LaunchPlan& plan, const std::map<std::string, BufferHandle>& buffers);

/// Throws InputError unless each argument is of the kind and size of its parameter.
void check_arguments(const std::vector<Argument>& arguments, const KernelSignature& kernel);

}  // namespace kernscope::core
