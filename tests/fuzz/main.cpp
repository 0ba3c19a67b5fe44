// kernscope-fuzz --target=NAME CORPUS [libFuzzer's options]. Without a target, it lists them.

#include <fmt/format.h>

#include <cstdint>

#include "model/support/files.hpp"
#include "model/support/folders.hpp"
#include "model/support/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

const kernscope::core::test::FuzzTarget* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  constexpr std::string_view kFlag = "--target=";
  const auto& targets = kernscope::core::test::fuzz_targets();
  if (*count > 2 && std::string_view((*words)[1]).starts_with(kFlag))
    target = kernscope::core::find_named(targets, (*words)[1] + kFlag.size());
  if (target == nullptr) {
    fmt::print("{}\n", fmt::join(kernscope::core::names_of(targets), "\n"));
    std::exit(*count > 1 ? 2 : 0);
  }
  const std::filesystem::path corpus = (*words)[2];
  if (std::filesystem::is_regular_file(corpus)) return 0;
  kernscope::core::make_folder(corpus);
  int number = 0;
  for (const std::string& seed : target->seeds())
    kernscope::core::write_atomically(corpus / fmt::format("seed-{}", ++number), {seed});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
