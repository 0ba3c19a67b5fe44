#include "emulator/compiler/passes/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

#include "emulator/compiler/ir/define_behaviour.hpp"
#include "emulator/compiler/ir/dump.hpp"
#include "emulator/compiler/ir/reachable.hpp"
#include "emulator/compiler/passes/common/order_dependence.hpp"
#include "emulator/compiler/passes/common/passes.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/outline.hpp"

namespace kernscope::core::emulator {
namespace {

/// Invalid IR would crash LLVM, or worse, compile to something.
void verify(const Kernel& kernel) {
  dump_if_asked(*kernel.module, "checked");
  std::string problems;
  if (llvm::raw_string_ostream stream(problems); llvm::verifyFunction(*kernel.function, &stream)) {
    throw BackendError("Kernscope made invalid code for kernel '" + kernel.signature.name +
                       "'; please report this: " + problems);
  }
}

bool uses_heap(const Kernel& kernel) {
  return !calls_to(Primitive::Service, Service::Allocate, *kernel.function).empty() ||
         !calls_to(Primitive::Service, Service::Deallocate, *kernel.function).empty();
}

}  // namespace

std::unique_ptr<llvm::Module> lower_kernel(const ProgramIR& program, const KernelSignature& signature,
                                           const Specialisation& specialisation, KernelLayout& layout) {
  Kernel kernel(program, signature, specialisation);

  name_variables(kernel);  // The inliner would fold a constant's out-of-bounds read away.
  const bool steps = specialisation.stepping != Stepping::Off;
  // After the variables are numbered, which must be the same with and without stepping.
  if (program.source_map && !steps) drop_debugging(kernel);
  if (specialisation.stepping == Stepping::Editable) accept_edits(kernel);
  pass_arguments(kernel);
  inline_calls(kernel);
  remove_poison(*kernel.function);
  refuse_unsupported(kernel);
  if (steps) mark_statements(kernel);  // While assignments can still be seen.
  if (steps) place_homes(kernel);
  lower_ids(kernel);
  promote_variables(kernel);
  if (signature.api == Api::Cuda) {
    simplify_registers(kernel);
    canonicalise_nans(kernel);
    if (program.stands_in_for_optimised) fuse_products(kernel);
    if (specialisation.uninit) find_copies(kernel);
    recover_pointers(kernel);
    order_convergence(kernel);
    kernel.layout.uses_heap = uses_heap(kernel);
  }
  const std::optional<Variation>& variation = specialisation.variation;
  if (variation) vary_arithmetic(kernel, *variation);
  mark_loops(kernel);  // While the loops hold only the user's branches.
  kernel.layout.depends_on_order = depends_on_order(kernel);
  if (specialisation.counts_operations) count_operations(kernel);
  lower_images(kernel);

  // The checks go in before any optimisation, which could delete or move the faulty access.
  if (specialisation.nan) check_non_finite(kernel);
  guard_arithmetic(kernel);
  const auto instructions = user_instructions(kernel);  // Before the checks add theirs.
  const Pointers pointers(kernel);
  place_objects(kernel, pointers);
  const std::vector<Access> accesses = guard_accesses(kernel, pointers);
  find_usage(kernel, pointers, accesses);
  const bool has_lanes = lanes_for(kernel) > 1;
  if (has_lanes) isolate_atomics(accesses);
  if (variation) spoil_values(kernel, accesses, *variation);
  if (variation && variation->traces_writes) trace_writes(kernel, accesses);
  if (steps) observe_accesses(kernel, accesses);
  if (specialisation.races != RaceMode::Off) watch_races(kernel, accesses);
  // A shuffle from outside its mask is a fault only if the value is used, which has to be followed.
  if (specialisation.uninit || !calls_to(Primitive::WarpOp, WarpOp::Shuffle, *kernel.function).empty())
    track_definedness(kernel, instructions, accesses);
  finish_accesses(kernel, accesses);
  lower_primitives(kernel);
  if (steps) lower_homes(kernel);

  tidy(kernel);
  if (has_lanes) simd::outline_serial_code(*kernel.function);
  split_at_suspensions(kernel);  // After the checks, whose values must survive a barrier too.
  llvm::StripDebugInfo(*kernel.module);
  verify(kernel);
  build_regions(kernel);
  erase_unused_globals(*kernel.module);

  layout = std::move(kernel.layout);
  return std::move(kernel.module);
}

}  // namespace kernscope::core::emulator
