#include "model/build_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace kernscope {
namespace {

std::vector<std::string> split_words(const std::string& text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\' && i + 1 < text.size() &&
        std::string_view("\"' ").find(text[i + 1]) != std::string::npos) {
      words.back() += text[++i];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else if (quote == 0 && trimmed({&letter, 1}).empty()) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw InputError(fmt::format("the options have a {} that is never closed", quote));
  std::erase(words, "");
  return words;
}

void check_switch(const std::string& word) {
  const std::vector<std::string> valid{"-cl-std=CL1.0",
                                       "-cl-std=CL1.1",
                                       "-cl-std=CL1.2",
                                       "-cl-std=CL2.0",
                                       "-cl-std=CL3.0",
                                       "-cl-single-precision-constant",
                                       "-cl-denorms-are-zero",
                                       "-cl-fp32-correctly-rounded-divide-sqrt",
                                       "-cl-opt-disable",
                                       "-cl-strict-aliasing",
                                       "-cl-uniform-work-group-size",
                                       "-cl-no-subgroup-ifp",
                                       "-cl-mad-enable",
                                       "-cl-no-signed-zeros",
                                       "-cl-unsafe-math-optimizations",
                                       "-cl-finite-math-only",
                                       "-cl-fast-relaxed-math",
                                       "-cl-kernel-arg-info",
                                       "-w",
                                       "-g",
                                       "-O0",
                                       "-O1",
                                       "-O2",
                                       "-O3"};
  if (word.starts_with("-W") || std::ranges::find(valid, word) != valid.end()) return;
  throw InputError(unknown_name("OpenCL build option", word, valid) + ", -D, -U, -I and -W...");
}

}  // namespace

std::vector<std::string> opencl_build_options(const ProgramSource& source) {
  const std::vector<std::string> words = split_words(source.options);
  std::vector<std::string> options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].substr(0, 2);
    if (flag != "-D" && flag != "-U" && flag != "-I") {
      check_switch(words[i]);
      options.push_back(words[i]);
      continue;
    }
    if (words[i] == flag && i + 1 == words.size())
      throw InputError(fmt::format("option {} needs a value", flag));
    const std::string value = words[i] == flag ? words[++i] : words[i].substr(2);
    options.push_back(flag + (flag == "-I" ? (source.folder / value).string() : value));
  }
  return options;
}

}  // namespace kernscope
