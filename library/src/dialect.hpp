#pragma once

#include <set>
#include <string>
#include <string_view>

#include "kernscope/v1/backend.hpp"

// What lets a body in OpenCL C serve both languages.
namespace kernscope::v1::detail {

using Words = std::set<std::string, std::less<>>;

bool is_identifier(std::string_view text);
/// The identifiers in `text`.
Words words_in(std::string_view text);

/// What a program that uses `words` needs before its own text. It leaves out the names that are `taken`.
std::string preamble(Language language, const Words& words, const Words& taken);

/// The body with OpenCL's address spaces as CUDA has them.
std::string for_cuda(std::string_view body);

}  // namespace kernscope::v1::detail
