#include "model/plan/launch_plan.hpp"

#include "model/support/text.hpp"

namespace kernscope::core {

std::string free_buffer_name(const LaunchPlan& plan, std::string name) {
  while (name.empty() || find_named(plan.buffers, name) != nullptr) name += '_';
  return name;
}

}  // namespace kernscope::core
