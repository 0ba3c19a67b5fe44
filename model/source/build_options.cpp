#include "model/source/build_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

void check_opencl_switch(const std::string& word) {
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

/// An option of nvcc. Either name may have one dash or two.
struct CudaOption {
  enum class Form : std::uint8_t { Switch, Valued, Ignored };
  std::string_view name;
  std::string_view short_name;
  Form form = Form::Switch;
};

using Form = CudaOption::Form;

// The ignored ones concern host code, or ask for what NVRTC always does.
constexpr auto kCudaOptions = std::to_array<CudaOption>({
    {"device-debug", "G"},
    {"use_fast_math", "use_fast_math"},
    {"restrict", "restrict"},
    {"extra-device-vectorization", "extra-device-vectorization"},
    {"device-int128", "device-int128"},
    {"disable-warnings", "w"},
    {"gpu-architecture", "arch", Form::Valued},
    {"std", "std", Form::Valued},
    {"ftz", "ftz", Form::Valued},
    {"fmad", "fmad", Form::Valued},
    {"prec-div", "prec-div", Form::Valued},
    {"prec-sqrt", "prec-sqrt", Form::Valued},
    {"dopt", "dopt", Form::Valued},
    {"maxrregcount", "maxrregcount", Form::Valued},
    {"pre-include", "include", Form::Valued},
    {"diag-suppress", "diag-suppress", Form::Valued},
    {"diag-warn", "diag-warn", Form::Valued},
    {"diag-error", "diag-error", Form::Valued},
    {"generate-line-info", "lineinfo", Form::Ignored},
    {"device-as-default-execution-space", "default-device", Form::Ignored},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Form::Ignored},
    {"expt-extended-lambda", "extended-lambda", Form::Ignored},
    {"debug", "g", Form::Ignored},
    {"O0", "O0", Form::Ignored},
    {"O1", "O1", Form::Ignored},
    {"O2", "O2", Form::Ignored},
    {"O3", "O3", Form::Ignored},
});

const CudaOption& find_cuda_option(const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  std::vector<std::string> valid;
  for (const CudaOption& option : kCudaOptions) {
    for (const std::string_view name : {option.name, option.short_name}) {
      const bool matches = flag == fmt::format("-{}", name) || flag == fmt::format("--{}", name);
      if (matches && (option.form == Form::Valued || flag == word)) return option;
    }
    valid.push_back(fmt::format("-{}", option.short_name));
  }
  throw InputError(unknown_name("CUDA option", word, valid) + ", -D, -U and -I");
}

/// The value that follows the first `length` characters of word `i`, or else is the next word.
std::string take_value(const std::vector<std::string>& words, std::size_t& i, std::size_t length) {
  if (length < words[i].size()) return words[i].substr(length);
  if (i + 1 == words.size()) throw InputError(fmt::format("option {} needs a value", words[i]));
  return words[++i];
}

/// -D, -U or -I with its value, if word `i` starts one.
std::optional<std::string> take_preprocessor_option(const std::vector<std::string>& words, std::size_t& i,
                                                    const ProgramSource& source) {
  const std::string flag = words[i].substr(0, 2);
  if (flag != "-D" && flag != "-U" && flag != "-I") return std::nullopt;
  const std::string value = take_value(words, i, flag.size());
  return flag + (flag == "-I" ? (source.folder / value).string() : value);
}

/// Only PTX is wanted, so a real architecture stands for its virtual one.
std::string virtual_architecture(const std::string& value) {
  if (!value.starts_with("sm_") && !value.starts_with("compute_")) {
    throw InputError(fmt::format("-arch needs an architecture such as sm_80, not '{}'", value));
  }
  return "compute" + value.substr(value.find('_'));
}

}  // namespace

std::vector<std::string> opencl_build_options(const ProgramSource& source) {
  const std::vector<std::string> words = split_words(source.options);
  std::vector<std::string> options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto option = take_preprocessor_option(words, i, source);
    if (!option) check_opencl_switch(words[i]);
    options.push_back(option.value_or(words[i]));
  }
  return options;
}

std::vector<std::string> nvrtc_options(const ProgramSource& source) {
  const std::vector<std::string> words = split_words(source.options);
  std::string architecture = fmt::format("compute_{}", kDefaultCudaArchitecture);
  // Helpers that are not marked __device__ are then no obstacle.
  std::vector<std::string> options{"--device-as-default-execution-space"};
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (auto option = take_preprocessor_option(words, i, source)) {
      options.push_back(*std::move(option));
      continue;
    }
    const CudaOption& option = find_cuda_option(words[i]);
    if (option.form == Form::Switch) options.push_back(fmt::format("--{}", option.name));
    if (option.form != Form::Valued) continue;
    const std::string value = take_value(words, i, std::min(words[i].find('='), words[i].size()) + 1);
    if (option.short_name == "arch") {
      architecture = virtual_architecture(value);
    } else {
      options.push_back(fmt::format("--{}={}", option.name, value));
    }
  }
  options.push_back("--gpu-architecture=" + architecture);
  if (std::ranges::count(options, "--device-debug") == 0) options.emplace_back("--generate-line-info");
  return options;
}

void check_build_options(const ProgramSource& source) {
  const Language language = language_of(source.path);
  if (api_of(source.path) == Api::OpenCL) opencl_build_options(source);
  if (language == Language::CudaCpp) nvrtc_options(source);
  if (language == Language::Ptx && !trimmed(source.options).empty()) {
    throw InputError("PTX is already compiled, so it takes no options");
  }
}

}  // namespace kernscope::core
