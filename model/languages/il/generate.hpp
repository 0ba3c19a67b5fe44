#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core::il {

/// A register that a launch binds. Its parameter is a pointer, which for a resource an int4 follows: the
/// width, the height, the pitch and the components.
struct Port {
  std::string name;
  bool is_resource = false;
  bool is_read = false;
  bool is_written = false;
};

struct Translation {
  std::string kernel;
  std::string code;
  std::vector<Port> ports;
  std::vector<Finding> warnings;
  bool is_compute = false;
  std::optional<Size3> group;
  std::uint64_t max_threads = 0;  ///< In a group of no fixed size.
};

/// Throws InputError at the first mistake.
Translation generate(const ProgramSource& source);

}  // namespace kernscope::core::il
