#include "emulator/compiler/jit/kernel_builds.hpp"

#include "emulator/compiler/cache/code_cache.hpp"
#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/ir/bitcode.hpp"
#include "emulator/compiler/ir/deep_stack.hpp"
#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/compiler/jit/tiered_kernel.hpp"
#include "emulator/compiler/passes/pipeline.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"

namespace kernscope::core::emulator {
namespace {

CheckedKernel run_passes_on(const ProgramIR& program, const KernelSignature& signature,
                            const Specialisation& specialisation, const Size3& local_size) {
  return on_deep_stack([&] {
    const std::shared_ptr<const ProgramIR> twin =
        program.with_kernel ? program.with_kernel(signature) : nullptr;
    auto [module, layout, answers] =
        lower_kernel(twin ? *twin : program, signature, specialisation, local_size);
    std::vector<RegionSize> sizes = measure_regions(*module, layout.suspensions);
    return CheckedKernel{std::move(answers), std::move(layout), bitcode_of(*module, false), std::move(sizes)};
  });
}

template <class Visit>
auto with_parts(CheckedKernel& kernel, const Visit& visit) {
  return visit(kernel.answers, static_cast<KernelTables&>(kernel.layout),
               static_cast<PassResults&>(kernel.layout), kernel.bitcode, kernel.sizes);
}

/// The kernel, and the digest of its entry if it is kept. Results for other sizes may come before it.
std::pair<CheckedKernel, std::string> find_or_make(const ProgramIR& program, const KernelSignature& signature,
                                                   const Specialisation& specialisation,
                                                   const Size3& local_size) {
  const CodeCache cache;
  // A stepping build's layout points into the debugger's map of the source.
  if (!cache.is_usable() || program.identity.empty() || specialisation.stepping != Stepping::Off)
    return {run_passes_on(program, signature, specialisation, local_size), ""};
  for (unsigned place = 0;; ++place) {
    const std::string key = digest(pack(program.identity, signature, specialisation, place));
    std::optional<std::string> entry = cache.find(key);
    CheckedKernel checked;
    if (entry) {
      with_parts(checked, [&](auto&... parts) { unpack(*entry, parts...); });
      if (!checked.answers.hold_for(local_size)) continue;
    } else {
      checked = run_passes_on(program, signature, specialisation, local_size);
      cache.store(key, entry.emplace(with_parts(checked, [](auto&... parts) { return pack(parts...); })));
    }
    return {std::move(checked), digest(*entry)};
  }
}

/// Code belongs to what the passes made. That is often the same for a launch whose output is now written.
template <class... Facts>
std::string code_key(const std::string& entry, const Facts&... facts) {
  return entry.empty() ? "" : digest(pack(entry, host_processor(), facts...));
}

}  // namespace

struct KernelBuilds::Build {
  CheckedKernel checked;
  std::string entry;
  CodeStore quick;
  std::map<SizeClass, TieredKernel> kernels;
};

KernelBuilds::KernelBuilds(const ProgramIR& program, KernelSignature signature, Specialisation specialisation)
    : program_(program), signature_(std::move(signature)), specialisation_(std::move(specialisation)) {}

KernelBuilds::~KernelBuilds() = default;

KernelBuilds::Build& KernelBuilds::build_for(const Size3& local_size) {
  for (const std::unique_ptr<Build>& build : builds_) {
    if (build->checked.answers.hold_for(local_size)) return *build;
  }
  auto [checked, entry] = find_or_make(program_, signature_, specialisation_, local_size);
  return *builds_.emplace_back(
      std::make_unique<Build>(std::move(checked), entry, CodeStore(code_key(entry), signature_.where)));
}

CompiledKernel& KernelBuilds::for_size(const Size3& local_size) {
  CompiledKernel*& known = by_size_[local_size];
  if (known != nullptr) return *known;
  Build& build = build_for(local_size);
  KernelLayout layout = fit_to_size(build.checked.layout, local_size);
  const SizeClass sizes = class_of(local_size, layout);
  const bool forces_lanes = specialisation_.forces_lanes;
  if (!build.kernels.contains(sizes)) {
    build.kernels.try_emplace(sizes, build.checked, std::move(layout), sizes, forces_lanes, build.quick,
                              CodeStore(code_key(build.entry, sizes, forces_lanes), signature_.where));
  }
  return *(known = &build.kernels.at(sizes));
}

}  // namespace kernscope::core::emulator
