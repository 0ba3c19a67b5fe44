#pragma once

#include "model/languages/ptx/debug_directives.hpp"
#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

/// From `.entry` or `.func` to the end of the declaration or the body.
Function read_function(Reader& reader, DebugDirectives& debug, unsigned version);

/// Skips a `.pragma` if it comes next: they only tune the assembler.
bool accept_pragma(Reader& reader);

/// Reads any `.visible`, `.weak`, `.common` and `.extern`, and says whether the last was among them.
bool read_linkage(Reader& reader);

}  // namespace kernscope::core::ptx
