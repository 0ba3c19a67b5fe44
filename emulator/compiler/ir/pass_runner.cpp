#include "emulator/compiler/ir/pass_runner.hpp"

#include <fmt/format.h>
#include <llvm/IR/Verifier.h>

#include <cstdlib>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {

PassRunner::PassRunner(const llvm::Module& module) : module_(module) {
  llvm::StringRef(std::getenv("KERNSCOPE_PASSES")).split(wanted_, ',', -1, false);
  for (const llvm::StringRef word : wanted_) {
    if (word != "verify" && word != "time" && word.split('=').first != "dump")
      throw InputError(
          unknown_name("word in KERNSCOPE_PASSES", word, {"verify", "time", "dump", "dump=NAME"}));
  }
}

void PassRunner::finish(llvm::StringRef name, const Stopwatch& clock) const {
  if (wanted_.empty()) return;
  const std::string pass = name.split('(').first.str();
  if (llvm::is_contained(wanted_, "time"))
    fmt::print(stderr, "; {:9.3f} ms  {}\n", 1e3 * clock.seconds(), pass);
  if (llvm::is_contained(wanted_, "dump") || llvm::is_contained(wanted_, "dump=" + pass))
    llvm::errs() << "; after " << pass << '\n' << module_;
  std::string problems;
  // Odd debug information is no fault: only locations are read, and they are stripped before LLVM's own
  // passes.
  bool has_odd_debug_info = false;
  if (llvm::raw_string_ostream stream(problems);
      llvm::is_contained(wanted_, "verify") && llvm::verifyModule(module_, &stream, &has_odd_debug_info))
    throw BackendError(fmt::format("the IR is invalid after {}: {}", pass, problems));
}

void verify(const llvm::Function& function, const std::string& blame) {
  std::string problems;
  if (llvm::raw_string_ostream stream(problems); llvm::verifyFunction(function, &stream))
    throw BackendError(blame + ": " + problems);
}

}  // namespace kernscope::core::emulator
