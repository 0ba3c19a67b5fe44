#include "model/languages/translation/translate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/languages/il/plan.hpp"
#include "model/languages/stencil/plan.hpp"
#include "model/languages/stencil/schedule.hpp"
#include "model/languages/translation/translated_from.hpp"
#include "model/support/language.hpp"
#include "model/support/text.hpp"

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

std::vector<const PlannedArgument*> buffer_arguments(const PlannedLaunch& launch,
                                                     const std::vector<std::string>& names,
                                                     std::string_view kind) {
  std::vector<const PlannedArgument*> found(names.size());
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const PlannedArgument& argument = launch.arguments[i];
    const std::size_t place =
        argument.name.empty() ? i : std::ranges::find(names, argument.name) - names.begin();
    if (place >= names.size()) {
      throw InputError(argument.where, argument.name.empty()
                                           ? fmt::format("there are more arguments than the {} ({})",
                                                         counted(names.size(), kind), fmt::join(names, ", "))
                                           : unknown_name(kind, argument.name, names));
    }
    if (found[place] != nullptr)
      throw InputError(argument.where, fmt::format("{} '{}' is bound twice", kind, names[place]));
    if (!std::holds_alternative<BufferReference>(argument.value))
      throw InputError(argument.where, fmt::format("{} '{}' needs a buffer", kind, names[place]));
    found[place] = &argument;
  }
  if (const auto missing = std::ranges::find(found, nullptr); missing != found.end()) {
    throw InputError(launch.arguments_where,
                     fmt::format("{} '{}' is not bound; a launch needs a buffer for {}", kind,
                                 names[missing - found.begin()], listed(names)));
  }
  return found;
}

void replace_text(ProgramSource& source, std::string code, TranslatedFrom translated_from) {
  translated_from.text = std::exchange(source.text, std::move(code));
  source.translated_from = std::make_shared<const TranslatedFrom>(std::move(translated_from));
  source.kernels.clear();
}

}  // namespace kernscope::core
