#include "emulator/compiler/cache/inputs.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <sys/stat.h>

#include <cstdlib>

#include "emulator/compiler/cache/code_cache.hpp"
#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/cache/sought_files.hpp"
#include "model/languages/cuda/compile.hpp"
#include "model/source/build_options.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/files.hpp"

namespace kernscope::core::emulator {
namespace {

bool may_tell_time(const std::string& text) {
  const std::string decoded = decoded_or_same(text);
  return decoded.find("__TIME") != std::string::npos || decoded.find("__DATE__") != std::string::npos;
}

/// Nothing unless it is a file, a folder or absent.
std::optional<std::string> state_of(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) return "absent";
  if (fs::is_directory(status)) return "folder";
  if (!fs::is_regular_file(status)) return std::nullopt;
  try {
    const std::string bytes = read_bytes(path);
    // The real path decides what #pragma once leaves out.
    if (!may_tell_time(bytes)) return digest(bytes) + fs::canonical(path, ignored).string();
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::string stamp_of(const fs::path& path) {
  struct stat status{};
  ::stat(path.c_str(), &status);
  return fmt::format("{} {} {} {}.{}\n", path.string(), status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// A toolkit has too many headers to read, and they are not edited from one moment to the next.
std::string stamps_below(const fs::path& folder) {
  std::string stamps;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error);
       entry != fs::recursive_directory_iterator(); entry.increment(error))
    stamps += stamp_of(*entry);
  return stamps;
}

/// The toolkit's headers would then include files of the user's that no search of ours leads to.
bool hides_headers(const fs::path& own, const fs::path& toolkit) {
  std::error_code ignored;
  return llvm::any_of(fs::directory_iterator(toolkit, ignored),
                      [&](const fs::path& header) { return fs::exists(own / header.filename(), ignored); });
}

/// NVRTC does not say which files it reads, so this takes all that it could.
bool add_nvrtc_inputs(packing::Writer& inputs, const ProgramSource& source) {
  const auto files = sought_files(source);
  if (!files) return false;
  for (const IncludedFile& file : *files) {
    if (may_tell_time(file.text)) return false;
    inputs(std::pair(file.path.string(), file.text));
  }
  const cuda::NvrtcFiles& nvrtc = cuda::nvrtc_files();
  std::vector<fs::path> installed = nvrtc.include_folders;
  std::vector<fs::path> own{source.path.parent_path()};
  for (const std::string& option : nvrtc_options(source)) {
    if (option.starts_with("-I"))
      (cuda::is_system_header(option.substr(2) + "/.") ? installed : own).emplace_back(option.substr(2));
  }
  inputs(stamp_of(nvrtc.library));
  for (const fs::path& folder : installed) {
    if (llvm::any_of(own, [&](const fs::path& other) { return hides_headers(other, folder); })) return false;
    const auto holds_it = [&](const fs::path& other) { return other == folder.parent_path(); };
    if (llvm::none_of(installed, holds_it)) inputs(stamps_below(folder));
  }
  for (const auto& [name, text] : cuda::standard_headers()) {
    for (const fs::path& folder : own) inputs(state_of(folder / name));
  }
  return true;
}

bool add_inputs(packing::Writer& inputs, const ProgramSource& source) {
  inputs(pack(source.path.string(), source.text, source.options, source.folder.string(), source.kernels,
              source.root.string(), source.translated_from != nullptr, source.files));
  return !may_tell_time(source.text) && !may_tell_time(source.options) &&
         llvm::none_of(llvm::make_second_range(source.files), may_tell_time) &&
         llvm::all_of(source.linked, [&](const ProgramSource& other) { return add_inputs(inputs, other); });
}

}  // namespace

void FilesSeen::note(const std::string& path) {
  if (llvm::is_contained(llvm::make_first_range(states), path)) return;
  const std::optional<std::string> state = state_of(path);
  are_repeatable &= state.has_value();
  states.emplace_back(path, state.value_or(""));
}

bool FilesSeen::are_unchanged() const {
  return llvm::all_of(states, [](const auto& seen) { return state_of(seen.first) == seen.second; });
}

std::optional<std::string> digest_of_inputs(const ProgramSource& source) {
  packing::Writer inputs;
  if (!add_inputs(inputs, source)) return std::nullopt;
  if (language_of(source.path) == Language::CudaCpp) {
    // Its messages have the working folder's name in them, as the shell spells it.
    std::error_code ignored;
    inputs(fs::current_path(ignored).string() + llvm::StringRef(std::getenv("PWD")).str());
    if (!add_nvrtc_inputs(inputs, source)) return std::nullopt;
  }
  return digest(inputs.bytes);
}

}  // namespace kernscope::core::emulator
