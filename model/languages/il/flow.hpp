#pragma once

#include <map>

#include "model/languages/il/statement.hpp"

namespace kernscope::core::il {

using Body = std::vector<const Statement*>;

/// The instructions, without the statements that only mark where a body starts and ends.
struct Bodies {
  Body main;
  std::map<std::int64_t, Body> functions;
};

/// Throws InputError unless the control flow is balanced.
Bodies split_into_bodies(const std::vector<Statement>& statements);

/// Of a function, or of a case.
std::int64_t label_of(const Statement& statement);

}  // namespace kernscope::core::il
