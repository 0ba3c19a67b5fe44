#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "emulator/abi/kernel_layout.hpp"
#include "model/support/immovable.hpp"
#include "model/types/signature.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace kernscope::core::emulator {

struct SourceMap;

/// How much of the source's meaning the IR still has, which decides what counts as a copy.
enum class Provenance : std::uint8_t { Source, DebugPtx, OptimisedPtx };

/// Only CUDA C++ is built differently for the first two.
enum class Purpose : std::uint8_t {
  Checking,
  Comparing,  ///< The code must be what a device would run.
  Debugging,
};

/// A kernel with every call inlined may have no more.
inline constexpr std::uint64_t kMaxInstructions = 1'000'000;

/// What is known of a program beside its IR.
struct ProgramFacts {
  std::vector<KernelSignature> kernels;
  Provenance provenance = Provenance::Source;
  /// It was built without optimisation, in the place of code whose products would be fused into their sums.
  bool stands_in_for_optimised = false;
  bool has_recursion = false;  ///< The source had; the IR keeps a stack of limited depth in its place.
  std::vector<Member> members;
  std::vector<ProgramVariable> variables;
  std::vector<std::string> undefined_functions;  ///< OpenCL C calls them, and nothing defines them.
  std::string log;
  std::string note;  ///< What the checks cannot see, if anything.
};

/// What a front end produces: kernel IR (see primitives.hpp) and the facts that IR does not keep.
struct ProgramIR : ProgramFacts, Immovable {
  ProgramIR();
  ~ProgramIR();

  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::shared_ptr<SourceMap> source_map;  ///< Only for Purpose::Debugging.
  std::string identity;                   ///< A digest of all that decides its kernels' code.
  /// If it is set, `module` lacks the kernels, and this gives a twin that has the one asked for.
  std::function<std::shared_ptr<const ProgramIR>(const KernelSignature&)> with_kernel;
};

/// What a PTX symbol is called in the IR, where it must not be taken for a library's or the runtime's.
inline std::string ir_name(const std::string& symbol) { return "ptx." + symbol; }

inline std::string function_name(const KernelSignature& kernel) {
  return kernel.api == Api::Cuda ? ir_name(kernel.symbol) : kernel.name;
}

/// Lists the module's global and constant variables with their initial bytes, and numbers them in the IR.
void collect_variables(ProgramIR& program);

/// The functions that the program calls, but that neither it nor the builtin library defines.
std::vector<std::string> undefined_functions(const ProgramIR& program);

/// Fills in each kernel's `local_bytes` and `constant_bytes`.
void measure_variables(ProgramIR& program);

}  // namespace kernscope::core::emulator
