#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kernscope::core::test {

/// A parser, which must refuse bad input with an InputError and keep its promises about the rest.
struct FuzzTarget {
  std::string_view name;
  void (*parse)(std::string_view input);
  std::vector<std::string> (*seeds)();

  /// Throws whatever the parser should not have.
  void try_input(std::string_view input) const;
};

const std::vector<FuzzTarget>& fuzz_targets();

void check_ptx(std::string_view text);

}  // namespace kernscope::core::test
