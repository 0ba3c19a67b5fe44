#include "emulator/compiler/jit/compile_kernel.hpp"

#include "emulator/compiler/cache/code_cache.hpp"
#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/ir/bitcode.hpp"
#include "emulator/compiler/ir/deep_stack.hpp"
#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/compiler/jit/tiered_kernel.hpp"
#include "emulator/compiler/passes/pipeline.hpp"

namespace kernscope::core::emulator {
namespace {

CheckedKernel run_passes_on(const ProgramIR& program, const KernelSignature& signature,
                            const Specialisation& specialisation) {
  const std::shared_ptr<const ProgramIR> twin =
      program.with_kernel ? program.with_kernel(signature) : nullptr;
  auto [module, layout] = lower_kernel(twin ? *twin : program, signature, specialisation);
  std::vector<RegionSize> sizes = measure_regions(*module, layout.suspensions);
  return {std::move(layout), bitcode_of(*module, false), std::move(sizes)};
}

template <class Visit>
auto with_parts(CheckedKernel& kernel, const Visit& visit) {
  return visit(static_cast<KernelTables&>(kernel.layout), static_cast<PassResults&>(kernel.layout),
               kernel.bitcode, kernel.sizes);
}

}  // namespace

std::unique_ptr<CompiledKernel> compile_kernel(const ProgramIR& program, const KernelSignature& signature,
                                               const Specialisation& specialisation) {
  const CodeCache cache;
  // A stepping build's layout points into the debugger's map of the source.
  const bool is_kept =
      cache.is_usable() && !program.identity.empty() && specialisation.stepping == Stepping::Off;
  const std::string key = digest(pack(program.identity, signature, specialisation));
  std::optional<std::string> entry = is_kept ? cache.find(key) : std::nullopt;
  CheckedKernel checked;
  if (entry) {
    with_parts(checked, [&](auto&... parts) { unpack(*entry, parts...); });
  } else {
    checked = on_deep_stack([&] { return run_passes_on(program, signature, specialisation); });
    if (is_kept)
      cache.store(key, entry.emplace(with_parts(checked, [](auto&... parts) { return pack(parts...); })));
  }
  // Code belongs to what the passes made. That is often the same for a launch whose output is now written.
  const std::string code_key = entry ? digest(pack(digest(*entry), specialisation.local_size,
                                                   specialisation.forces_lanes, host_processor()))
                                     : "";
  return std::make_unique<TieredKernel>(std::move(checked), specialisation, signature.where, code_key);
}

}  // namespace kernscope::core::emulator
