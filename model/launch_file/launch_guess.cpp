#include "model/launch_file/launch_guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "model/source/cpp_tokens.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

// By rank.
constexpr std::array<std::uint64_t, 3> kLaunchSides{1024, 32, 8};
constexpr std::array<std::uint64_t, 3> kGroupSides{64, 8, 4};
constexpr std::uint64_t kSharedBytesPerThread = 16;

using Tokens = std::span<const CppToken>;

/// From the kernel's name in its definition to the end of its body; empty if a macro hides them.
Tokens definition_of(const std::string& name, Tokens tokens) {
  for (auto start = tokens.begin(); start != tokens.end(); ++start) {
    if (*start != name || start + 1 == tokens.end() || start[1] != "(") continue;
    auto end =
        std::find_if(start, tokens.end(), [](const CppToken& token) { return token == "{" || token == ";"; });
    if (end == tokens.end() || *end == ";") continue;
    for (int depth = 1; depth > 0 && ++end != tokens.end();)
      depth += static_cast<int>(*end == "{") - static_cast<int>(*end == "}");
    return {start, end};
  }
  return {};
}

/// Whether these tokens follow each other somewhere. PTX splits into tokens as C does.
bool mentions(Tokens tokens, std::string_view phrase) {
  return !std::ranges::search(tokens, lex_cpp(phrase), {}, &CppToken::text, &CppToken::text).empty();
}

unsigned rank_in(const KernelSignature& kernel, Tokens tokens) {
  std::string name = kernel.name.substr(0, kernel.name.find('<'));
  name.erase(0, name.rfind(':') + 1);
  Tokens body = definition_of(name, tokens);
  if (body.empty() && !kernel.symbol.empty()) body = definition_of(kernel.symbol, tokens);
  for (unsigned axis = 2; axis > 0; --axis) {
    for (const char* id : {"get_global_id({0})", "get_local_id({0})", "get_group_id({0})", "threadIdx.{1}",
                           "blockIdx.{1}", "%tid.{1}", "%ctaid.{1}"}) {
      if (mentions(body, fmt::format(fmt::runtime(id), axis, axis == 1 ? 'y' : 'z'))) return axis + 1;
    }
  }
  return 1;
}

}  // namespace

LaunchGuess::LaunchGuess(const KernelSignature& kernel, const std::string& source_text)
    : global{1, 1, 1}, local{1, 1, 1} {
  const std::vector<CppToken> tokens = lex_cpp(source_text);
  rank = rank_in(kernel, tokens);
  if (kernel.required_local_size) {
    local = *kernel.required_local_size;
    for (unsigned axis = rank; axis < 3; ++axis) rank = local.at(axis) > 1 ? axis + 1 : rank;
  } else {
    std::fill_n(local.begin(), rank, kGroupSides.at(rank - 1));
    while (volume(local) > std::max<std::uint64_t>(kernel.max_group_size.value_or(UINT64_MAX), 1))
      *std::ranges::max_element(local) /= 2;
  }
  for (unsigned axis = 0; axis < rank; ++axis)
    global.at(axis) = std::max<std::uint64_t>(kLaunchSides.at(rank - 1) / local.at(axis), 1) * local.at(axis);
  const bool has_dynamic_array = mentions(tokens, "extern __shared__") || mentions(tokens, ".extern .shared");
  if (kernel.api == Api::Cuda && has_dynamic_array) shared_bytes = volume(local) * kSharedBytesPerThread;
}

Shape LaunchGuess::shape() const { return {global.rend() - rank, global.rend()}; }

Size3 LaunchGuess::groups() const {
  return {global[0] / local[0], global[1] / local[1], global[2] / local[2]};
}

std::uint64_t LaunchGuess::value_for(const std::string& parameter_name) const {
  const std::string name = lower_case(parameter_name);
  const auto ends_name = [&](std::string_view word) { return name.ends_with(word); };
  const auto is_name = [&](std::string_view word) { return name == word; };
  const bool is_count = name == "n" || name.starts_with("num") ||
                        std::ranges::any_of(std::array{"count", "size", "len", "length"}, ends_name);
  const bool is_side =
      std::ranges::any_of(std::array{"w", "h", "m", "k", "nx", "ny", "nz", "lda", "ldb", "ldc"}, is_name) ||
      std::ranges::any_of(std::array{"width", "height", "depth", "rows", "cols", "columns", "pitch"},
                          ends_name);
  // On several axes a count may be a side or the total; the shortest side stays inside the buffers as either.
  return is_count || (is_side && rank > 1) ? std::ranges::min(shape()) : 1;
}

}  // namespace kernscope::core
