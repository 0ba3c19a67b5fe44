#pragma once

#include <span>

#include "cli/debug/console.hpp"

namespace kernscope::core::cli {

struct Command {
  std::string_view name;
  std::string_view short_names;  ///< Separated by spaces. They win over any other command that starts so.
  std::string_view usage;
  std::string_view help;
  /// Gets what follows the name. Throws InputError, having changed nothing.
  void (*run)(Console& console, std::string_view words);
  bool repeats = false;  ///< On an empty line.
};

using Commands = std::span<const Command>;

Commands motion_commands();
Commands breakpoint_commands();
Commands value_commands();
Commands place_commands();
Commands info_commands();

/// Carries out one line, and returns what an empty line would do after it. Throws InputError.
std::string execute(Console& console, std::string_view line);
/// The same for a line whose first word is one of those commands, which are of that kind.
const Command& execute_one_of(Commands commands, std::string_view kind, Console& console,
                              std::string_view line);

/// The words that could stand for the last one of `line`, which starts at `word_start`.
std::vector<std::string> completions(const Console& console, std::string_view line, std::size_t word_start);

// For commands to read their words. They throw InputError.
std::uint64_t parse_count(std::string_view text, std::string_view what);
void expect_nothing(std::string_view words);
/// The first word, and the rest without the spaces around it.
std::pair<std::string_view, std::string_view> first_word(std::string_view text);

}  // namespace kernscope::core::cli
