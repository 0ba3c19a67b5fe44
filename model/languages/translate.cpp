#include "model/languages/translate.hpp"

#include "model/languages/il/plan.hpp"
#include "model/languages/stencil/plan.hpp"
#include "model/languages/stencil/schedule.hpp"

namespace kernscope::core {

LaunchPlan translated(LaunchPlan plan) {
  const Language language = language_of(plan.source.path);
  if (language == Language::Stencil) stencil::translate_plan(plan, {});
  if (language == Language::AmdIl) il::translate_plan(plan);
  return plan;
}

std::optional<LaunchPlan> fitted_to(const LaunchPlan& plan, const DeviceLimits& limits) {
  const std::shared_ptr<const TranslatedFrom>& translated_from = plan.source.translated_from;
  if (!translated_from || !translated_from->stencil || stencil::room_in(limits) == stencil::room_in({}))
    return std::nullopt;
  LaunchPlan fitted = plan;
  fitted.source.text = translated_from->text;
  fitted.launches = translated_from->launches;
  fitted.buffers.resize(translated_from->buffers);
  stencil::translate_plan(fitted, limits);
  return fitted;
}

std::vector<Socket> sockets_of(const ProgramSource& source) {
  return language_of(source.path) == Language::Stencil ? stencil::sockets_of(source) : il::sockets_of(source);
}

}  // namespace kernscope::core
