#pragma once

#include <functional>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

// The reverse of bind_arguments.hpp: a launch that is ready to run, as a launch file gives it.

/// Adds a pointer's buffer to the caller's plan, if it is new.
using BufferNamer = std::function<BufferReference(const Parameter&, const BufferArgument&, BufferHandle)>;

/// The arguments have been checked, and come out bit for bit.
PlannedLaunch plan_launch(const Launch& launch, const KernelSignature& kernel, const BufferNamer& name = {});

/// Gives `buffer` what the back end holds from `offset` on, and which of that was written. Returns the bytes
/// kept.
std::uint64_t copy_contents(PlannedBuffer& buffer, Backend& backend, BufferHandle handle,
                            std::uint64_t offset = 0);

}  // namespace kernscope::core
