#pragma once

#include <functional>

#include "model/backend/backend.hpp"

namespace kernscope::core {

/// The launch's arguments suit the kernel.
LaunchNeeds needs_of(const Launch& launch, const KernelSignature& kernel,
                     const std::function<std::uint64_t(BufferHandle)>& size_of_buffer);

/// One finding for all of a launch's faults, of which there is at least one.
Finding limit_finding(const std::string& kernel, const std::vector<std::string>& faults,
                      const SourceLocation& where = {});

/// The outcome of a launch that breaks limits. Without a place, its finding later gets the launch's own.
Outcome refused_launch(const std::string& kernel, const std::vector<std::string>& faults,
                       const SourceLocation& where = {});

}  // namespace kernscope::core
