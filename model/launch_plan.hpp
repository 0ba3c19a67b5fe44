#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/backend.hpp"
#include "model/compare.hpp"
#include "model/contents.hpp"

namespace kernscope {

// A plan is what a launch file or a command line asks for, before it meets a kernel's signature.

struct PlannedBuffer : BufferDescription {
  SourceLocation where;
  std::optional<Contents> contents;
  bool is_variable = false;            ///< A program-scope variable, which the program owns.
  std::optional<Tolerance> tolerance;  ///< For a diff.
};

struct BufferReference {
  std::string buffer;
  std::uint64_t offset = 0;
};

struct NullPointer {};

struct Numbers {
  std::vector<Number> values;
  std::optional<ElementType> type;  ///< Left out, the parameter's own.
};

struct StructBytes {
  struct Pointer {
    std::uint64_t at = 0;
    BufferReference target;
  };
  Bytes bytes;
  std::vector<Pointer> pointers;
};

struct PlannedArgument {
  std::string name;  ///< Empty for a positional argument.
  SourceLocation where;
  std::variant<BufferReference, NullPointer, LocalArgument, Numbers, StructBytes> value;
};

struct PlannedLaunch {
  SourceLocation where;
  std::string kernel;  ///< Empty: the program's only kernel.
  SourceLocation kernel_where;
  Geometry geometry;
  std::uint64_t repeat = 1;
  std::vector<PlannedArgument> arguments;
  SourceLocation arguments_where;
  std::uint64_t shared_bytes = 0;
};

struct Expectation {
  std::string buffer;
  SourceLocation where;
  Contents contents;
  Tolerance tolerance;
};

struct LaunchPlan {
  std::filesystem::path file;  ///< The launch file, or the source if there is none.
  ProgramSource source;
  SourceLocation options_where;
  std::vector<PlannedBuffer> buffers;
  std::vector<PlannedLaunch> launches;
  std::vector<Expectation> expectations;
};

}  // namespace kernscope
