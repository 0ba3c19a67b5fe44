#include "model/support/error.hpp"

#include <fmt/format.h>

namespace kernscope::core {

void break_invariant(std::string_view claim, const std::source_location& where) {
  throw BackendError(fmt::format("this is a bug in Kernscope, so please report it: {}:{} expects that {}",
                                 where.file_name(), where.line(), claim));
}

}  // namespace kernscope::core
