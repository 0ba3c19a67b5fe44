#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>

#include <type_traits>

#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {

/// Runs passes on one module. For work on the emulator itself, $KERNSCOPE_PASSES may list, with commas:
///
///   verify     verify the module after each pass, and blame the one that broke it
///   time       print how long each took
///   dump       print the module after each; dump=NAME after that one only
class PassRunner {
 public:
  /// Throws InputError for any other word.
  explicit PassRunner(const llvm::Module& module);

  /// The name ends at its first bracket. Returns what `pass` does.
  template <class Pass>
  auto run(llvm::StringRef name, const Pass& pass) const {
    const Stopwatch clock;
    if constexpr (std::is_void_v<decltype(pass())>) {
      pass();
      finish(name, clock);
    } else {
      auto result = pass();
      finish(name, clock);
      return result;
    }
  }

 private:
  void finish(llvm::StringRef name, const Stopwatch& clock) const;

  const llvm::Module& module_;
  llvm::SmallVector<llvm::StringRef> wanted_;
};

/// As in `RUN_PASS(tidy(kernel))`, where `passes` is a PassRunner.
#define RUN_PASS(...) passes.run(#__VA_ARGS__, [&] { return __VA_ARGS__; })

/// Invalid IR would crash LLVM, or worse, compile to something. Throws BackendError, which starts with
/// `blame`.
void verify(const llvm::Function& function, const std::string& blame);

}  // namespace kernscope::core::emulator
