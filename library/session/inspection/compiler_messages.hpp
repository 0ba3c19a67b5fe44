#pragma once

#include <string_view>
#include <vector>

#include "model/findings/finding.hpp"

namespace kernscope::core {

struct CompilerMessage {
  SourceLocation where;
  Severity severity = Severity::Error;
  std::string text;
};

/// The errors and warnings in a log of Clang's or NVRTC's that have a place.
std::vector<CompilerMessage> messages_in(std::string_view log);

}  // namespace kernscope::core
