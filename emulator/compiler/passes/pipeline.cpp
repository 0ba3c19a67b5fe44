#include "emulator/compiler/passes/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>

#include "emulator/compiler/ir/define_behaviour.hpp"
#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/ir/reachable.hpp"
#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/checks/defined_copies.hpp"
#include "emulator/compiler/passes/common/analyses.hpp"
#include "emulator/compiler/passes/debug/debug.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/passes/regions/regions.hpp"
#include "emulator/compiler/passes/regions/warp_shortcuts.hpp"
#include "emulator/compiler/passes/vary/vary.hpp"
#include "emulator/compiler/simd/outline.hpp"

namespace kernscope::core::emulator {
namespace {

bool uses_heap(const Kernel& kernel) {
  return llvm::any_of(find_all<llvm::CallInst>(*kernel.function), [](const llvm::CallInst* call) {
    return makes_call(*call, row_of(calls::allocate)) || makes_call(*call, row_of(calls::deallocate));
  });
}

void prepare(Kernel& kernel, const PassRunner& passes, KernelLayout& layout) {
  const Specialisation& wanted = kernel.specialisation;
  const bool steps = wanted.stepping != Stepping::Off;
  RUN_PASS(name_variables(kernel));  // The inliner would fold a constant's out-of-bounds read away.
  // After the variables are numbered, which must be the same with and without stepping.
  if (kernel.program.source_map && !steps) RUN_PASS(drop_debugging(kernel));
  if (wanted.stepping == Stepping::Editable) RUN_PASS(accept_edits(kernel));
  RUN_PASS(pass_arguments(kernel));
  RUN_PASS(inline_calls(kernel));
  RUN_PASS(remove_poison(*kernel.function));
  RUN_PASS(refuse_unsupported(kernel));
  if (steps) RUN_PASS(mark_statements(kernel));  // While assignments can still be seen.
  if (steps) layout.stepping = std::make_shared<SteppingLayout>(RUN_PASS(place_homes(kernel)));
  RUN_PASS(lower_ids(kernel));
  // The debugger shows every variable, and their accesses are among the operations.
  if (!kernel.program.source_map && !wanted.counts_operations) RUN_PASS(dissolve_variables(kernel));
  RUN_PASS(promote_variables(kernel));
  if (kernel.signature.api == Api::Cuda) {
    RUN_PASS(simplify_registers(kernel));
    RUN_PASS(canonicalise_nans(kernel));
    if (kernel.program.stands_in_for_optimised) RUN_PASS(fuse_products(kernel));
    if (wanted.uninit) RUN_PASS(find_copies(kernel));
    RUN_PASS(recover_pointers(kernel));
    RUN_PASS(order_convergence(kernel));
    kernel.tables.uses_heap = uses_heap(kernel);
  }
  if (wanted.variation) layout.unspecified_ops = RUN_PASS(vary_arithmetic(kernel, *wanted.variation));
  RUN_PASS(mark_loops(kernel));  // While the loops hold only the user's branches.
  RUN_PASS(follow_barriers(kernel));
  layout.depends_on_order = RUN_PASS(depends_on_order(kernel));
  if (wanted.counts_operations) layout.block_operations = RUN_PASS(count_operations(kernel));
  kernel.runs_whole_warps = !wanted.forces_lanes && gains_from_whole_warps(kernel);
  layout.image_misuses = RUN_PASS(lower_images(kernel));
}

/// The checks go in before any optimisation, which could delete or move the faulty access.
void add_checks(Kernel& kernel, const PassRunner& passes, KernelLayout& layout, bool may_assume) {
  const Specialisation& wanted = kernel.specialisation;
  if (wanted.nan) RUN_PASS(check_non_finite(kernel));
  RUN_PASS(guard_arithmetic(kernel));
  const auto instructions = user_instructions(kernel);  // Before the checks add theirs.
  const Pointers pointers = RUN_PASS(Pointers(kernel));
  RUN_PASS(place_objects(kernel, pointers));
  std::vector<Access> accesses = RUN_PASS(find_accesses(kernel, pointers));
  if (may_assume) RUN_PASS(assume_defined_copies(kernel, accesses));
  if (wanted.races != RaceMode::Off) RUN_PASS(classify_accesses(kernel, accesses));
  std::set<std::size_t> unshared;
  if (wanted.races != RaceMode::Off) unshared = RUN_PASS(find_sharing(kernel, accesses));
  RUN_PASS(find_counters(kernel, accesses));
  RUN_PASS(guard_accesses(kernel, pointers, accesses));
  std::vector<bool> written = RUN_PASS(find_written_variables(kernel, pointers, accesses));
  layout.wild_usage = RUN_PASS(find_usage(kernel, pointers, accesses));
  if (wanted.races != RaceMode::Off) RUN_PASS(choose_tracking(kernel, accesses, layout.wild_usage, unshared));
  if (most_lanes(kernel) > 1) RUN_PASS(isolate_atomics(accesses));
  if (const std::optional<Variation>& variation = wanted.variation) {
    RUN_PASS(spoil_values(kernel, accesses, *variation));
    if (variation->traces_writes) RUN_PASS(trace_writes(kernel, accesses));
  }
  if (layout.stepping) RUN_PASS(observe_accesses(kernel, accesses));
  if (wanted.marking != Marking::Off)
    layout.touches = RUN_PASS(mark_touches(kernel, pointers, accesses, layout.wild_usage));
  if (wanted.races != RaceMode::Off)
    layout.races = RUN_PASS(watch_races(kernel, accesses, layout.wild_usage));
  // A shuffle from outside its mask is a fault only if the value is used, which has to be followed.
  if (wanted.uninit || !calls_to(Primitive::WarpOp, WarpOp::Shuffle, *kernel.function).empty()) {
    RUN_PASS(track_definedness(kernel, instructions, accesses, std::move(written)));
    layout.warp_words_track_definedness = true;
  }
  RUN_PASS(prefetch_tables(kernel, accesses));
  RUN_PASS(finish_accesses(kernel, accesses));
}

void lower_and_tidy(Kernel& kernel, const PassRunner& passes, KernelLayout& layout) {
  if (most_lanes(kernel) == kWarpSize) RUN_PASS(add_warp_shortcuts(kernel, layout.races));
  RUN_PASS(lower_primitives(kernel, layout.races.mode));
  if (layout.stepping) RUN_PASS(lower_homes(kernel, *layout.stepping));
  RUN_PASS(tidy(kernel));
}

void make_regions(Kernel& kernel, const PassRunner& passes, KernelLayout& layout) {
  if (most_lanes(kernel) > 1) RUN_PASS(simd::outline_serial_code(*kernel.function));
  // After the checks, whose values must survive a barrier too.
  SplitKernel split = RUN_PASS(split_at_suspensions(kernel, layout.stepping.get()));
  layout.suspensions = std::move(split.suspensions);
  layout.saved_bytes = split.saved_bytes;

  llvm::StripDebugInfo(*kernel.module);
  verify(*kernel.function,
         "Kernscope made invalid code for kernel '" + kernel.signature.name + "'; please report this");
  RUN_PASS(erase_unused_globals(*kernel.module));

  layout.why_scalar = obstacle_to_lanes(kernel);
  layout.most_lanes = most_lanes(kernel);
}

}  // namespace

LoweredKernel lower_kernel(const ProgramIR& program, const KernelSignature& signature,
                           const Specialisation& specialisation, const Size3& local_size) {
  for (bool may_assume = specialisation.uninit && specialisation.stepping == Stepping::Off;;
       may_assume = false) {
    Kernel kernel(program, signature, specialisation, local_size);
    const PassRunner passes(*kernel.module);
    KernelLayout layout;
    layout.uninit = specialisation.uninit;
    layout.never_written_byte = specialisation.never_written_byte();
    prepare(kernel, passes, layout);
    add_checks(kernel, passes, layout, may_assume);
    lower_and_tidy(kernel, passes, layout);
    if (is_assumption_refuted(kernel)) continue;
    make_regions(kernel, passes, layout);
    static_cast<KernelTables&>(layout) = std::move(kernel.tables);
    return {std::move(kernel.module), std::move(layout), std::move(kernel.size).answers()};
  }
}

}  // namespace kernscope::core::emulator
