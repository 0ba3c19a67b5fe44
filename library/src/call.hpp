#pragma once

#include "library/src/argument.hpp"
#include "library/src/program.hpp"

namespace kernscope::v1::detail {

/// An array as a kernel is given it.
struct PassedArray {
  std::size_t parameter = 0;
  std::shared_ptr<Memory> memory;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool is_writable = false;
  bool overlaps_another = false;  ///< An argument of the same launch.
  // The bytes that it covers together with the arguments that overlap it.
  std::uint64_t joint_start = offset;
  std::uint64_t joint_end = offset + bytes;
};

/// Host memory that is copied to a buffer just before a launch, and back just after it.
struct StagedCopy {
  std::shared_ptr<Memory> memory;
  std::shared_ptr<Bytes> host;
  bool is_written = false;
};

/// A launch that has passed every check. Its arrays' arguments are still null.
struct Call {
  Launch launch;
  std::vector<PassedArray> arrays;
  std::vector<AnyArray> given;  ///< One for each of `arrays`. They hold the back end, so no command may.
  std::vector<StagedCopy> staged_copies;
};

/// Throws UnknownArgumentError.
std::size_t place_of(const KernelSignature& kernel, const std::string& name);

/// The kernel's defaults, with `arguments` in their places.
std::vector<std::optional<Argument>> merge_arguments(const KernelState& kernel,
                                                     const std::vector<Argument>& arguments);

/// Throws SizeError.
Geometry geometry_of(const KernelState& kernel);

/// Throws a LaunchError or a WrongBackendError. Uploads the host arrays among the defaults.
Call prepare_call(const KernelState& kernel, const std::vector<Argument>& arguments);

Event submit_call(const KernelState& kernel, Call call);

/// Adds the argument for one parameter to the call, or throws why it does not suit.
void bind(const KernelState& kernel, std::size_t parameter, const ArgumentState& argument, Call& call);

}  // namespace kernscope::v1::detail
