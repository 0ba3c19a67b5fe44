#pragma once

#include "model/languages/translation/translated_from.hpp"

namespace kernscope::core {

// What the translators of stencils and of IL share.

/// What a launch has to bind.
struct Socket {
  std::string name;
  ArrayType example;
  bool is_read = false;
  bool has_own_shape = false;  ///< A table, whose length is declared.
};

/// The argument for each of `names`, which must be a buffer. Throws InputError, which calls the names `kind`.
std::vector<const PlannedArgument*> buffer_arguments(const PlannedLaunch& launch,
                                                     const std::vector<std::string>& names,
                                                     std::string_view kind);

/// Makes `code` the source's text, and keeps what it replaces in the translated_from.
void replace_text(ProgramSource& source, std::string code, TranslatedFrom translated_from);

}  // namespace kernscope::core
