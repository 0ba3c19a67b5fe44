#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/support/error.hpp"
#include "model/support/language.hpp"
#include "model/types/element_type.hpp"
#include "model/types/geometry.hpp"

namespace kernscope::core {

enum class ParameterKind : std::uint8_t {
  Value,
  GlobalPointer,
  ConstantPointer,
  LocalPointer,
  Unsupported,
  Image,
  Sampler
};

struct Parameter {
  std::string name;
  ParameterKind kind = ParameterKind::Value;
  // The next three describe the value, or what a pointer points to.
  std::string type_name;
  std::optional<ElementType>
      type;                      ///< Left out for structs, and for typedefs that a driver does not resolve.
  std::uint64_t size = 0;        ///< 0 if unknown.
  bool points_to_const = false;  ///< Or is a read-only image.
  /// Only PTX describes it: an integer may be of either sign, and one of 64 bits may be a pointer.
  bool is_untyped = false;
  bool is_read_through_cache = false;  ///< On a GPU, though not in the unoptimised code that is checked.
  // Only our own front end for OpenCL C tells these.
  bool points_to_volatile = false;
  bool is_restrict = false;
  bool is_write_only = false;
};

struct KernelSignature {
  std::string name;
  SourceLocation where;
  std::vector<Parameter> parameters;
  std::optional<Size3> required_local_size;
  std::uint64_t local_bytes = 0;  ///< Of the kernel's own local variables.
  Api api = Api::OpenCL;
  std::string symbol;                           ///< Its PTX entry, or an OpenCL driver's own name for it.
  std::optional<std::uint64_t> max_group_size;  ///< From __launch_bounds__.
  std::uint64_t constant_bytes = 0;             ///< Of the constant variables that are loaded with it.
  std::uint64_t parameter_bytes = 0;            ///< With padding; only PTX tells.
  // Only a real device tells these.
  std::optional<std::uint64_t> device_group_size;
  unsigned registers = 0;
  std::string attributes;  ///< Those of OpenCL C, such as "reqd_work_group_size(8,8,1)".
};

}  // namespace kernscope::core
