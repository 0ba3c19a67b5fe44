#include "model/findings/checks.hpp"

#include <algorithm>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {

Checks parse_checks(std::string_view list) {
  const std::vector<std::string> valid{"memory", "sync", "races", "uninit", "all"};
  Checks checks{.races = false, .uninit = false};
  for (const std::string& part : split(list, ',')) {
    const std::string_view name = trimmed(part);
    if (std::ranges::find(valid, name) == valid.end()) throw InputError(unknown_name("check", name, valid));
    checks.races |= name == "races" || name == "all";
    checks.uninit |= name == "uninit" || name == "all";
  }
  return checks;
}

}  // namespace kernscope::core
