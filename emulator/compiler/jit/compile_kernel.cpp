#include "emulator/compiler/jit/compile_kernel.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BLAKE3.h>

#include "emulator/compiler/jit/code_cache.hpp"
#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/compiler/jit/load_object.hpp"
#include "emulator/compiler/passes/pipeline.hpp"

namespace kernscope::core::emulator {
namespace {

/// The checked IR holds everything that decides the code: source, includes, options, checks and our own
/// passes.
std::string cache_key(const llvm::Module& module, bool optimised) {
  std::string content = host_compiler_identity() + (optimised ? " optimised" : "");
  llvm::raw_string_ostream stream(content);
  llvm::WriteBitcodeToFile(module, stream);
  return llvm::toHex(llvm::BLAKE3::hash<20>(llvm::arrayRefFromStringRef(content)), true);
}

}  // namespace

CompiledKernel compile_kernel(const ProgramIR& program, const KernelSignature& signature,
                              const Specialisation& specialisation) {
  auto [module, layout] = lower_kernel(program, signature, specialisation);
  CompiledKernel kernel{std::move(layout)};
  module->setSourceFileName("");

  const CodeCache cache;
  const bool optimised = specialisation.effort != Effort::Least;
  const std::string key = cache_key(*module, optimised);
  std::optional<std::string> object = cache.find(key);
  if (!object) {
    object = compile_for_host(*module, optimised);
    cache.store(key, *object);
  }

  std::vector<std::string> symbols;
  for (const auto [point, plan] : llvm::enumerate(kernel.layout.regions)) {
    symbols.push_back(plan.has_scalar_code ? region_name(point) : "");
    symbols.push_back(plan.lanes > 1 ? wide_region_name(point) : "");
  }
  const LoadedObject loaded = blame(signature.where, [&] { return load_object(*object, symbols); });
  for (std::size_t index = 0; index < symbols.size(); index += 2) {
    kernel.regions.push_back({reinterpret_cast<Region>(loaded.addresses[index]),
                              reinterpret_cast<Region>(loaded.addresses[index + 1])});
  }
  kernel.code = loaded.owner;
  return kernel;
}

}  // namespace kernscope::core::emulator
