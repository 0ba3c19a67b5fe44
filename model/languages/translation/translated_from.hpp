#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

namespace stencil {
struct Schedule;
}

/// What the user wrote, for a source that was translated to OpenCL C.
struct TranslatedFrom {
  std::string text;
  std::vector<Finding> warnings;
  std::shared_ptr<const stencil::Schedule> stencil;
  // Of a plan.
  std::vector<PlannedLaunch> launches;
  std::size_t buffers = 0;  ///< Those after these hold results between a stencil's stages.
};

/// The text whose lines the findings speak of.
inline const std::string& written_text(const ProgramSource& source) {
  return source.translated_from ? source.translated_from->text : source.text;
}

}  // namespace kernscope::core
