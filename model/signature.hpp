#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/element_type.hpp"
#include "model/error.hpp"
#include "model/geometry.hpp"

namespace kernscope {

enum class ParameterKind : std::uint8_t { Value, GlobalPointer, ConstantPointer, LocalPointer, Unsupported };

struct Parameter {
  std::string name;
  ParameterKind kind = ParameterKind::Value;
  // The next three describe the value, or what a pointer points to.
  std::string type_name;
  std::optional<ElementType>
      type;                ///< Left out for structs, and for typedefs that a driver does not resolve.
  std::uint64_t size = 0;  ///< 0 if unknown.
  bool points_to_const = false;
};

struct KernelSignature {
  std::string name;
  SourceLocation where;
  std::vector<Parameter> parameters;
  std::optional<Size3> required_local_size;
  std::uint64_t local_bytes = 0;  ///< Of the kernel's own local variables.
};

}  // namespace kernscope
