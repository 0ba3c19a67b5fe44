#pragma once

#include <string_view>

#include "emulator/abi/source_map.hpp"

// Finds the places in the source that users name.
namespace kernscope::core::emulator::debug {

/// `name` may leave out the function's namespaces and template arguments.
bool is_function_called(std::string_view function, std::string_view name);

std::vector<std::string> functions_in(const SourceMap& source);
std::vector<std::string> files_in(const SourceMap& source);

// These throw InputError if there is no such place.
/// The first line with code from there on. The file may be any path to it, or the end of one.
SourceLocation find_line(const SourceMap& source, const SourceLocation& where);
/// Its first line with code.
SourceLocation find_function(const SourceMap& source, const std::string& name);

}  // namespace kernscope::core::emulator::debug
