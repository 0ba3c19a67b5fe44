#pragma once

#include <functional>

#include "model/plan/launch_plan.hpp"

// Oclgrind's .sim files.
namespace kernscope::core {

bool is_sim_file(const std::filesystem::path& path);

/// The file's arguments mean nothing without the kernel's parameters, which `compile` tells.
/// Throws InputError with the place of the first mistake.
LaunchPlan read_sim_file(const std::filesystem::path& path, const std::string& options,
                         const std::function<std::vector<KernelSignature>(const ProgramSource&)>& compile);

/// A buffer as Oclgrind prints it.
std::string dump_text(const Dump& dump, const Array& array);

}  // namespace kernscope::core
