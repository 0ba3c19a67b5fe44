#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/backend/backend.hpp"
#include "model/data/compare.hpp"
#include "model/data/contents.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {

// A plan is what a launch file or a command line asks for, before it meets a kernel's signature.

struct PlannedBuffer : BufferDescription {
  SourceLocation where;
  std::optional<Contents> contents;
  bool is_variable = false;            ///< A program-scope variable, which the program owns.
  std::optional<Tolerance> tolerance;  ///< For a diff.
  Bytes written;  ///< Zero for each byte of the contents that counts as never written; empty if none does.
};

struct BufferReference {
  std::string buffer;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> width;  ///< For an IL resource whose rows are padded.
  ImageChoices image;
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
  std::variant<BufferReference, NullPointer, LocalArgument, Numbers, StructBytes, Sampler> value;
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
  std::vector<std::uint64_t> domain;  ///< For IL, until it is translated.
};

struct Expectation {
  std::string buffer;
  SourceLocation where;
  Contents contents;
  Tolerance tolerance;
};

/// A buffer to print after the run, as a .sim file asks.
struct Dump {
  std::string buffer;
  bool hexadecimal = false;
};

struct LaunchPlan {
  std::filesystem::path file;  ///< The launch file, or the source if there is none.
  ProgramSource source;
  SourceLocation options_where;
  std::vector<PlannedBuffer> buffers;
  std::vector<PlannedLaunch> launches;
  std::vector<Expectation> expectations;
  std::vector<Dump> dumps;
};

/// `name`, with underscores added until no buffer of the plan has it.
inline std::string free_buffer_name(const LaunchPlan& plan, std::string name) {
  while (name.empty() || find_named(plan.buffers, name) != nullptr) name += '_';
  return name;
}

}  // namespace kernscope::core
