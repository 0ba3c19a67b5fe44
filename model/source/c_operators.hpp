#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace kernscope::core {

/// How tightly a binary operator of C binds, from 1 for "||" to 10 for "*"; 0 for any other text.
constexpr unsigned precedence_of(std::string_view sign) {
  constexpr auto kOperators = std::to_array<std::pair<std::string_view, unsigned>>({{"||", 1},
                                                                                    {"&&", 2},
                                                                                    {"|", 3},
                                                                                    {"^", 4},
                                                                                    {"&", 5},
                                                                                    {"==", 6},
                                                                                    {"!=", 6},
                                                                                    {"<", 7},
                                                                                    {">", 7},
                                                                                    {"<=", 7},
                                                                                    {">=", 7},
                                                                                    {"<<", 8},
                                                                                    {">>", 8},
                                                                                    {"+", 9},
                                                                                    {"-", 9},
                                                                                    {"*", 10},
                                                                                    {"/", 10},
                                                                                    {"%", 10}});
  for (const auto& [name, precedence] : kOperators) {
    if (name == sign) return precedence;
  }
  return 0;
}

}  // namespace kernscope::core
