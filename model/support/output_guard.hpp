#pragma once

#include <filesystem>
#include <string_view>

// The one rule for every file that a command or the window is asked to write. An output never replaces
// - a file that this process has read, under any of its names, or
// - a file of a kind that people give as input, unless the output is of that kind itself. A shell's glob puts
//   such a file where an output's name was forgotten.
namespace kernscope::core {

/// Every read of a regular file calls it.
void note_input(const std::filesystem::path& path);

/// Throws InputError if the rule forbids it. `kind` is the usual extension of what would be written.
void check_output(const std::filesystem::path& path, std::string_view kind);

/// Checks, and then writes in one step.
void write_output(const std::filesystem::path& path, std::string_view kind, std::string_view contents);

}  // namespace kernscope::core
