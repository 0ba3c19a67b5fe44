#include "model/launch_file/launch_guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

// By rank.
constexpr std::array<std::uint64_t, 3> kLaunchSides{1024, 32, 8};
constexpr std::array<std::uint64_t, 3> kGroupSides{64, 8, 4};
constexpr std::uint64_t kSharedBytesPerThread = 16;

/// From the kernel's name in its definition to the end of its body; empty if a macro hides them.
std::string_view definition_of(const std::string& name, std::string_view text) {
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const bool is_inside_word =
        at > 0 && (std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0 || text[at - 1] == '_');
    const std::size_t next = text.find_first_not_of(" \t\r\n", at + name.size());
    if (is_inside_word || next == std::string::npos || text[next] != '(') continue;
    std::size_t end = text.find_first_of("{;", next);
    if (end == std::string::npos) break;
    if (text[end] == ';') continue;
    for (int depth = 1; depth > 0 && ++end < text.size();) {
      if (text[end] == '{') ++depth;
      if (text[end] == '}') --depth;
    }
    return text.substr(at, end - at);
  }
  return {};
}

std::string without_spaces(std::string_view text) {
  std::string dense(text);
  std::erase_if(dense, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return dense;
}

unsigned rank_in(const KernelSignature& kernel, const std::string& text) {
  std::string name = kernel.name.substr(0, kernel.name.find('<'));
  name.erase(0, name.rfind(':') + 1);
  std::string_view definition = definition_of(name, text);
  if (definition.empty() && !kernel.symbol.empty()) definition = definition_of(kernel.symbol, text);
  const std::string body = without_spaces(definition);
  for (unsigned axis = 2; axis > 0; --axis) {
    for (const char* id : {"get_global_id({0})", "get_local_id({0})", "get_group_id({0})", "threadIdx.{1}",
                           "blockIdx.{1}", "%tid.{1}", "%ctaid.{1}"}) {
      if (body.find(fmt::format(fmt::runtime(id), axis, axis == 1 ? 'y' : 'z')) != std::string::npos)
        return axis + 1;
    }
  }
  return 1;
}

}  // namespace

LaunchGuess::LaunchGuess(const KernelSignature& kernel, const std::string& source_text)
    : rank(rank_in(kernel, source_text)), global{1, 1, 1}, local{1, 1, 1} {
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
  const std::string dense = without_spaces(source_text);
  const bool has_dynamic_array = dense.find("extern__shared__") != std::string::npos ||
                                 dense.find(".extern.shared") != std::string::npos;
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
