#include "model/backend/launch_needs.hpp"

#include <algorithm>

namespace kernscope::core {

LaunchNeeds needs_of(const Launch& launch, const KernelSignature& kernel,
                     const std::function<std::uint64_t(BufferHandle)>& size_of_buffer) {
  LaunchNeeds needs{.geometry = launch.geometry, .dynamic_local_bytes = launch.shared_bytes};
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    const auto* value = std::get_if<ValueArgument>(&argument);
    needs.parameter_bytes += value != nullptr ? value->bytes.size() : sizeof(std::uint64_t);
    if (const auto* local = std::get_if<LocalArgument>(&argument))
      needs.dynamic_local_bytes += std::min(local->bytes, kNoLimit - needs.dynamic_local_bytes);
    const auto* pointer = std::get_if<BufferArgument>(&argument);
    if (pointer == nullptr) continue;
    const std::uint64_t size = pointer->buffer ? size_of_buffer(*pointer->buffer) : 0;
    needs.largest_buffer = std::max(needs.largest_buffer, size);
    if (kernel.parameters[i].kind != ParameterKind::ConstantPointer) continue;
    ++needs.constant_arguments;
    needs.largest_constant_argument =
        std::max(needs.largest_constant_argument, size - std::min(pointer->offset, size));
  }
  return needs;
}

Finding limit_finding(const std::string& kernel, const std::vector<std::string>& faults,
                      const SourceLocation& where) {
  Finding finding{.kind = FindingKind::Limit, .message = faults.front(), .where = where, .kernel = kernel};
  for (std::size_t i = 1; i < faults.size(); ++i) finding.related.push_back({{}, "also, " + faults[i]});
  return finding;
}

Outcome refused_launch(const std::string& kernel, const std::vector<std::string>& faults,
                       const SourceLocation& where) {
  return {.findings = {limit_finding(kernel, faults, where)}, .completed = false};
}

}  // namespace kernscope::core
