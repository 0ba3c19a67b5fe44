#include "model/languages/translation/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kernscope::core {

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
