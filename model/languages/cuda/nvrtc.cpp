#include "model/languages/cuda/nvrtc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "model/support/error.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/shared_library.hpp"

namespace kernscope::core::cuda {
namespace {

constexpr int kInvalidOption = 5;
constexpr int kCompilationFailed = 6;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Toolkits in the order of preference. An empty path stands for the loader's own search.
std::vector<fs::path> toolkit_folders() {
  std::vector<fs::path> folders;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const std::string value = environment(name); !value.empty()) folders.emplace_back(value);
  }
  folders.insert(folders.end(), {"", "/usr/local/cuda", "/opt/cuda"});
  return folders;
}

SharedLibrary open_library() {
  std::string problem;
  if (const std::string chosen = environment("KERNSCOPE_NVRTC"); !chosen.empty()) {
    if (const auto library = SharedLibrary::open(chosen, problem)) return *library;
    throw BackendError("cannot load NVRTC from KERNSCOPE_NVRTC, which must name a libnvrtc.so: " + problem);
  }
  std::string obstacle;
  for (const fs::path& toolkit : toolkit_folders()) {
    for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12"}) {
      for (const char* folder : {"lib64", "lib"}) {
        const fs::path path = toolkit.empty() ? fs::path(name) : toolkit / folder / name;
        if (const auto library = SharedLibrary::open(path, problem)) return *library;
        if (problem.find("No such file") == std::string::npos) obstacle = problem;
      }
    }
  }
  if (!obstacle.empty()) throw BackendError("cannot load NVRTC, perhaps for want of memory: " + obstacle);
  throw BackendError(
      "a .cu file needs NVRTC 12 or 13, which was not found. Install the CUDA toolkit and set CUDA_HOME, or "
      "run "
      "'pip install nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-crt nvidia-cuda-cccl' and set "
      "KERNSCOPE_NVRTC "
      "to its libnvrtc.so.13. Neither needs a GPU, and a .ptx file needs neither");
}

/// The headers that belong to `library`, in a toolkit or among pip's packages, or else any toolkit's.
std::vector<fs::path> include_folders(const fs::path& library) {
  std::error_code ignored;
  std::vector<fs::path> roots;
  for (const fs::path& path : {fs::absolute(library, ignored), fs::canonical(library, ignored)}) {
    const fs::path root = path.parent_path().parent_path();
    roots.insert(roots.end(), {root, root.parent_path() / "cuda_runtime"});
  }
  std::ranges::copy_if(toolkit_folders(), std::back_inserter(roots),
                       [](const fs::path& root) { return !root.empty(); });
  roots.emplace_back("/usr");
  const auto root = std::ranges::find_if(
      roots, [&](const fs::path& folder) { return fs::exists(folder / "include/cuda_fp16.h", ignored); });
  std::vector<fs::path> folders;
  if (root == roots.end()) return folders;
  for (const fs::path& folder :
       {*root / "include", *root / "include/cccl", root->parent_path() / "cuda_cccl/include",
        root->parent_path() / "cuda_nvcc/include"}) {
    if (fs::is_directory(folder, ignored)) folders.push_back(folder);
  }
  return folders;
}

/// The functions of nvrtc.h that are used. Each returns an nvrtcResult.
struct Nvrtc {
  Nvrtc() {
    const SharedLibrary library = open_library();
    library.bind("nvrtcVersion", version);
    library.bind("nvrtcGetErrorString", error_string);
    library.bind("nvrtcCreateProgram", create);
    library.bind("nvrtcDestroyProgram", destroy);
    library.bind("nvrtcAddNameExpression", add_name);
    library.bind("nvrtcCompileProgram", compile);
    library.bind("nvrtcGetLoweredName", lowered_name);
    library.bind("nvrtcGetProgramLogSize", log_size);
    library.bind("nvrtcGetProgramLog", log);
    library.bind("nvrtcGetPTXSize", ptx_size);
    library.bind("nvrtcGetPTX", ptx);
    files = {library.path(), include_folders(library.path())};
    for (const fs::path& folder : files.include_folders) own_options.push_back("-I" + folder.string());

    int major = 0;
    int minor = 0;
    check(version(&major, &minor), "nvrtcVersion");
    // For its cache, NVRTC would start the GPU's driver in this process.
    if (std::pair(major, minor) >= std::pair(12, 9)) own_options.emplace_back("--no-cache");
    // It opens its companion by name, which fails outside the loader's path unless that is already loaded.
    std::string ignored;
    SharedLibrary::open(
        library.path().replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)), ignored);
  }

  void check(int status, std::string_view call) const {
    if (status != 0) throw BackendError(fmt::format("{} failed with {}", call, error_string(status)));
  }

  std::string read(void* program, int (*get_size)(void*, std::size_t*), int (*get)(void*, char*)) const {
    std::size_t size = 0;
    check(get_size(program, &size), "reading NVRTC's output");
    std::string text(size + 1, '\0');
    check(get(program, text.data()), "reading NVRTC's output");
    text.resize(text.find('\0'));
    return text;
  }

  int (*version)(int*, int*) = nullptr;
  const char* (*error_string)(int) = nullptr;
  int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy)(void**) = nullptr;
  int (*add_name)(void*, const char*) = nullptr;
  int (*compile)(void*, int, const char* const*) = nullptr;
  int (*lowered_name)(void*, const char*, const char**) = nullptr;
  int (*log_size)(void*, std::size_t*) = nullptr;
  int (*log)(void*, char*) = nullptr;
  int (*ptx_size)(void*, std::size_t*) = nullptr;
  int (*ptx)(void*, char*) = nullptr;
  NvrtcFiles files;
  std::vector<std::string> own_options;
};

const Nvrtc& loaded_nvrtc() {
  static const Nvrtc nvrtc;
  return nvrtc;
}

auto create_program(const Nvrtc& nvrtc, const NvrtcInput& input) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : input.headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  void* program = nullptr;
  nvrtc.check(nvrtc.create(&program, input.text.c_str(), input.path.c_str(), static_cast<int>(names.size()),
                           texts.data(), names.data()),
              "nvrtcCreateProgram");
  const auto destroy = [&nvrtc](void* created) { nvrtc.destroy(&created); };
  return std::unique_ptr<void, decltype(destroy)>(program, destroy);
}

}  // namespace

NvrtcOutput run_nvrtc(const NvrtcInput& input) {
  const Nvrtc& nvrtc = loaded_nvrtc();
  const InCompiler inside;
  const auto program = create_program(nvrtc, input);
  for (const std::string& instance : input.instances) {
    nvrtc.check(nvrtc.add_name(program.get(), instance.c_str()), "nvrtcAddNameExpression");
  }
  std::vector<const char*> options;
  for (const auto* list : {&input.options, &nvrtc.own_options}) {
    for (const std::string& option : *list) options.push_back(option.c_str());
  }
  const int status = nvrtc.compile(program.get(), static_cast<int>(options.size()), options.data());
  NvrtcOutput output{.succeeded = status == 0, .log = nvrtc.read(program.get(), nvrtc.log_size, nvrtc.log)};
  // NVRTC reports it as a mistake in the source.
  if (status != 0 && output.log.find("error: out of memory") != std::string::npos) throw std::bad_alloc();
  if (status == kCompilationFailed || status == kInvalidOption) return output;
  if (status != 0) {
    throw BackendError(
        fmt::format("nvrtcCompileProgram failed with {}\n{}", nvrtc.error_string(status), output.log));
  }
  output.ptx = nvrtc.read(program.get(), nvrtc.ptx_size, nvrtc.ptx);
  for (const std::string& instance : input.instances) {
    const char* symbol = nullptr;
    if (nvrtc.lowered_name(program.get(), instance.c_str(), &symbol) == 0) output.symbols[instance] = symbol;
  }
  return output;
}

const NvrtcFiles& nvrtc_files() { return loaded_nvrtc().files; }

bool has_nvrtc() {
  try {
    loaded_nvrtc();
  } catch (const BackendError&) {
    return false;
  }
  return true;
}

}  // namespace kernscope::core::cuda
