#pragma once

#include <vector>

#include "emulator/compiler/passes/common/access.hpp"
#include "emulator/compiler/passes/common/kernel.hpp"
#include "emulator/compiler/passes/common/pointers.hpp"

// One function for each file in this folder. pipeline.cpp gives their order and the reasons for it.
namespace kernscope::core::emulator {

/// Makes each local, global and constant variable an object, and its uses Object primitives.
void name_variables(Kernel& kernel);

/// Makes the work-item function call the kernel with the launch's arguments. Pointer parameters become
/// objects.
void pass_arguments(Kernel& kernel);

/// Removes what the front end left for the debugger, for an ordinary run of a program that is being debugged.
void drop_debugging(Kernel& kernel);

/// Makes each read of a source variable take the value that the user has set, if there is one.
void accept_edits(Kernel& kernel);

/// Inlines every call that is not opaque. Refuses recursion, and code that would grow beyond the limit.
void inline_calls(Kernel& kernel);

/// Throws InputError, with the line, for anything that the later passes could not check.
void refuse_unsupported(Kernel& kernel);

/// Puts a Statement wherever the debugger may have to stop.
void mark_statements(Kernel& kernel);

/// Gives each source variable that the kernel has a home slot in the work-item's frame.
void place_homes(Kernel& kernel);

/// Lowers the primitives that read and write home slots.
void lower_homes(Kernel& kernel);

/// Tells the debugger of each access.
void observe_accesses(Kernel& kernel, const std::vector<Access>& accesses);

/// Replaces the id and size primitives with values of the setup block.
void lower_ids(Kernel& kernel);

/// Moves scalars to SSA, which shows where pointers come from. The other private variables become objects.
void promote_variables(Kernel& kernel);

/// For promote_variables: replaces a variable of PTX with scalars, if it is accessed only at constant
/// offsets.
bool split_variable(llvm::AllocaInst& variable);

/// Turns image builtins into plain accesses, for the launch's formats and samplers.
void lower_images(Kernel& kernel);

/// Lists the operations of each basic block, and counts its runs.
void count_operations(Kernel& kernel);

/// Takes away the casts and aggregates that only carry a value from one register of PTX to another.
void simplify_registers(Kernel& kernel);

/// Fuses products into their sums where NVIDIA's optimiser would.
void fuse_products(Kernel& kernel);

/// Lowers Canonical, leaving it out where only arithmetic sees the value.
void canonicalise_nans(Kernel& kernel);

/// Gives each store of PTX its StoreRole. It needs the addresses as integers still.
void find_copies(Kernel& kernel);

/// Lowers Address, Narrow and Widen. An integer that is one pointer plus plain numbers becomes a pointer
/// derived from that one.
void recover_pointers(Kernel& kernel);

/// Ranks the ActiveMask warp collectives in the order in which divergent lanes should reach them, and keeps
/// lanes in the same iteration of the loops around them.
void order_convergence(Kernel& kernel);

/// Lists the kernel's unspecified operations, and fuses, flushes and nudges as the variation says.
void vary_arithmetic(Kernel& kernel, const Variation& variation);

/// Puts a Poll on each loop that may run long, and a Spin on each that may wait for another work-item.
void mark_loops(Kernel& kernel);

/// Gives local and private objects their memory.
void place_objects(Kernel& kernel, const Pointers& pointers);

/// Runs each access only if it is inside its object, and on the host's address. Returns them in program
/// order.
std::vector<Access> guard_accesses(Kernel& kernel, const Pointers& pointers);

/// Replaces the values that the variation spoils.
void spoil_values(Kernel& kernel, const std::vector<Access>& accesses, const Variation& variation);

/// Tells the runtime of each write that may reach a buffer.
void trace_writes(Kernel& kernel, const std::vector<Access>& accesses);

/// Makes integer division and variable lane indices safe, and reports their faults.
void guard_arithmetic(Kernel& kernel);

/// Reports floating-point operations that make a NaN or an infinity from finite values.
void check_non_finite(Kernel& kernel);

/// Records in the layout what the kernel may do to each object.
void find_usage(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses);

/// Tells the race pre-filter, or the exact detector, of each access that could be part of a race.
void watch_races(Kernel& kernel, const std::vector<Access>& accesses);

/// The kernel's own instructions, definitions before uses.
std::vector<llvm::Instruction*> user_instructions(const Kernel& kernel);

/// Computes which bits of each of `instructions` were never written, and reports their bad uses.
void track_definedness(Kernel& kernel, const std::vector<llvm::Instruction*>& instructions,
                       const std::vector<Access>& accesses);

/// Gives guarded accesses their cheapest host form.
void finish_accesses(Kernel& kernel, const std::vector<Access>& accesses);

/// Replaces all primitives but the suspension points.
void lower_primitives(Kernel& kernel);

/// Deletes dead code and moves small private aggregates to SSA, so that less has to be saved at suspension
/// points.
void tidy(Kernel& kernel);

/// Makes the work-item function return at each suspension point and resume from there, saving the values that
/// it needs.
void split_at_suspensions(Kernel& kernel);

/// Replaces the work-item function with Regions, scalar or in lanes, for each suspension point that resumes.
void build_regions(Kernel& kernel);

}  // namespace kernscope::core::emulator
