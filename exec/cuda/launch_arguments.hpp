#pragma once

#include "exec/cuda/modules.hpp"

namespace kernscope::core::exec::cuda {

/// A launch's bytes as the emulator's arguments. PTX does not say which are pointers, so their values do.
class LaunchArguments {
 public:
  LaunchArguments(const Function& function, void** parameters, void** extra);

  [[nodiscard]] const std::vector<Argument>& values() const { return values_; }
  [[nodiscard]] std::map<BufferHandle, BufferAccess> buffers() const;
  void expose_all() const;
  /// Adds what the host knows of the memory that a finding speaks of.
  void explain(Finding& finding) const;

 private:
  void add(const Parameter& parameter, const std::byte* bytes);
  /// Nothing unless it points into a live allocation, or just past it.
  std::optional<BufferArgument> as_pointer(Address address, const Parameter& parameter);

  std::vector<Argument> values_;
  std::vector<const Allocation*> allocations_;
  std::vector<std::pair<std::string, Address>> other_words_;  ///< With their parameters' names.
};

}  // namespace kernscope::core::exec::cuda
