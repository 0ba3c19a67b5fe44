#include "library/src/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/source/cpp_tokens.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1::detail {
namespace {

/// Each is written out only if the program has the word.
struct Part {
  std::string_view word;
  std::string_view text;
};

constexpr auto kCudaParts = std::to_array<Part>({
    {"CLK_LOCAL_MEM_FENCE", "#define CLK_LOCAL_MEM_FENCE 1"},
    {"CLK_GLOBAL_MEM_FENCE", "#define CLK_GLOBAL_MEM_FENCE 2"},
    {"barrier", "#define barrier(flags) __syncthreads()"},
    {"restrict", "#define restrict __restrict__"},
    {"mad", "#define mad(a, b, c) ((a) * (b) + (c))"},
    {"clamp", "#define clamp(x, low, high) min(max(x, low), high)"},
    {"atomic_add", "#define atomic_add atomicAdd"},
    {"atomic_sub", "#define atomic_sub atomicSub"},
    {"atomic_min", "#define atomic_min atomicMin"},
    {"atomic_max", "#define atomic_max atomicMax"},
    {"atomic_inc", "#define atomic_inc(p) atomicAdd(p, 1)"},
    {"atomic_xchg", "#define atomic_xchg atomicExch"},
    {"atomic_cmpxchg", "#define atomic_cmpxchg atomicCAS"},
});

constexpr std::string_view kCudaBasics = R"(typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define KERNSCOPE_AXIS(v, d) ((size_t)((d) == 0 ? (v).x : (d) == 1 ? (v).y : (v).z))
#define get_local_id(d) KERNSCOPE_AXIS(threadIdx, d)
#define get_local_size(d) KERNSCOPE_AXIS(blockDim, d)
#define get_group_id(d) KERNSCOPE_AXIS(blockIdx, d)
#define get_num_groups(d) KERNSCOPE_AXIS(gridDim, d)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (get_num_groups(d) * get_local_size(d))
)";

constexpr std::string_view kComplexType = R"(typedef struct {{ {0} real, imag; }} c{0}_t;
{1}c{0}_t c{0}_new({0} real, {0} imag) {{ c{0}_t z = {{real, imag}}; return z; }}
{1}c{0}_t c{0}_add(c{0}_t a, c{0}_t b) {{ return c{0}_new(a.real + b.real, a.imag + b.imag); }}
{1}c{0}_t c{0}_sub(c{0}_t a, c{0}_t b) {{ return c{0}_new(a.real - b.real, a.imag - b.imag); }}
{1}c{0}_t c{0}_mul(c{0}_t a, c{0}_t b) {{
  return c{0}_new(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}}
{1}c{0}_t c{0}_rmul({0} a, c{0}_t b) {{ return c{0}_new(a * b.real, a * b.imag); }}
{1}c{0}_t c{0}_conj(c{0}_t a) {{ return c{0}_new(a.real, -a.imag); }}
{1}{0} c{0}_abs(c{0}_t a) {{ return hypot(a.real, a.imag); }}
{1}{0} c{0}_real(c{0}_t a) {{ return a.real; }}
{1}{0} c{0}_imag(c{0}_t a) {{ return a.imag; }}
)";

struct Operation {
  std::string_view name;
  std::string_view parameters;
  std::string_view on_reals;
};

constexpr auto kOperations = std::to_array<Operation>({{"ADD", "a, b", "((a) + (b))"},
                                                       {"SUB", "a, b", "((a) - (b))"},
                                                       {"MUL", "a, b", "((a) * (b))"},
                                                       {"RMUL", "a, b", "((a) * (b))"},
                                                       {"ABS", "a", "fabs(a)"},
                                                       {"NEW", "a, b", "(a)"},
                                                       {"CONJ", "a", "(a)"},
                                                       {"REAL", "a", "(a)"},
                                                       {"IMAG", "a", "0"}});

constexpr auto kIds = std::to_array<Part>({{"gid", "get_global_id"},
                                           {"gs", "get_global_size"},
                                           {"lid", "get_local_id"},
                                           {"ls", "get_local_size"},
                                           {"wid", "get_group_id"}});

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string complex_part(Language language, const Words& words, const auto& is_wanted) {
  std::string text;
  std::string_view chosen;
  for (const std::string_view scalar : {"double", "float"}) {
    if (!words.contains(fmt::format("c{}_t", scalar))) continue;
    chosen = scalar;
    text += fmt::format(kComplexType, scalar, language == Language::Cuda ? "__device__ " : "");
  }
  for (const auto& [name, parameters, on_reals] : kOperations) {
    if (!is_wanted(name)) continue;
    const std::string on_complex = fmt::format("c{}_{}({})", chosen, core::lower_case(name), parameters);
    text += fmt::format("#define {}({}) {}\n", name, parameters, chosen.empty() ? on_reals : on_complex);
  }
  return text;
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_word_letter) && (text[0] < '0' || text[0] > '9');
}

Words words_in(std::string_view text) {
  Words words;
  for (const core::CppToken& token : core::lex_cpp(text)) {
    if (token.is_word) words.emplace(token.text);
  }
  return words;
}

std::string preamble(Language language, const Words& words, const Words& taken) {
  const auto is_wanted = [&](std::string_view word) { return words.contains(word) && !taken.contains(word); };
  const bool has_double = std::ranges::any_of(
      words, [](const std::string& word) { return word.find("double") != std::string::npos; });
  std::string text;
  if (language == Language::Cuda) {
    text += kCudaBasics;
    for (const Part& part : kCudaParts) {
      if (is_wanted(part.word)) text += fmt::format("{}\n", part.text);
    }
  } else if (has_double) {
    text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  }
  for (const Part& id : kIds) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string name = fmt::format("{}{}", id.word, axis);
      if (is_wanted(name)) text += fmt::format("#define {} {}({})\n", name, id.text, axis);
    }
  }
  if (is_wanted("PI")) text += fmt::format("#define PI 3.14159265358979323846{}\n", has_double ? "" : "f");
  return text + complex_part(language, words, is_wanted);
}

std::string for_cuda(std::string_view body) {
  const std::vector<core::CppToken> tokens = core::lex_cpp(body);
  const auto ends_type = [](const core::CppToken& token) {
    return std::string_view("*;=[,)").find(token.text.front()) != std::string_view::npos;
  };
  std::string text;
  std::size_t copied = 0;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    const std::string_view word = token->text.starts_with("__") ? token->text.substr(2) : token->text;
    if (word != "local" && word != "global" && word != "private" && word != "constant") continue;
    const std::size_t start = token->text.begin() - body.begin();
    text += body.substr(copied, start - copied);
    copied = start + token->text.size();
    const auto next = std::find_if(token, tokens.end(), ends_type);
    if (word == "local" && (next == tokens.end() || *next != "*")) text += "__shared__";
  }
  return text.append(body.substr(copied));
}

}  // namespace kernscope::v1::detail
