#pragma once

// The passes that turn a front end's IR into one function with named objects, which the checks can follow.
// pipeline.cpp gives their order, and the reasons for it.

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Makes each local, global and constant variable an object, and its uses Object primitives.
void name_variables(Kernel& kernel);

/// Makes the work-item function call the kernel with the launch's arguments. Pointer parameters become
/// objects.
void pass_arguments(Kernel& kernel);

/// Inlines every call that is not opaque. Refuses recursion, and code that would grow beyond the limit.
void inline_calls(Kernel& kernel);

/// Throws InputError, with the line, for anything that the later passes could not check.
void refuse_unsupported(Kernel& kernel);

/// Replaces the id and size primitives with values of the setup block.
void lower_ids(Kernel& kernel);

/// Moves the variables that need no check to SSA, small structs included.
void dissolve_variables(Kernel& kernel);

/// Moves scalars to SSA, which shows where pointers come from. The other private variables become objects.
void promote_variables(Kernel& kernel);

/// For promote_variables: replaces a variable of PTX with scalars, if it is accessed only at constant
/// offsets.
bool split_variable(llvm::AllocaInst& variable);

// These two clear the way for that, and return whether they have changed anything.
/// Replaces a load of a variable's address with what the same block has just stored there.
bool forward_addresses(Kernel& kernel);
bool unroll_loops_over_addresses(Kernel& kernel);

/// Turns image builtins into plain accesses, for the launch's formats and samplers. Returns the messages of
/// the misuses that it may report.
std::vector<std::string> lower_images(Kernel& kernel);

/// Takes away the casts and aggregates that only carry a value from one register of PTX to another.
void simplify_registers(Kernel& kernel);

/// Lowers Canonical, leaving it out where only arithmetic sees the value.
void canonicalise_nans(Kernel& kernel);

/// Gives each store of PTX its StoreRole. It needs the addresses as integers still.
void find_copies(Kernel& kernel);

/// Lowers Address, Narrow and Widen. An integer that is one pointer plus plain numbers becomes a pointer
/// derived from that one.
void recover_pointers(Kernel& kernel);

/// Ranks the ActiveMask warp collectives in the order in which divergent lanes should reach them, and keeps
/// lanes in the same iteration of the loops around them. Volatile accesses to shared memory get one first.
void order_convergence(Kernel& kernel);

/// Puts a Poll on each loop that may run long, and a Spin on each that may wait for another work-item. Also
/// marks the reads that those poll with.
void mark_loops(Kernel& kernel);

/// Gives each barrier that work-items may reach unevenly what the runtime needs to notice that.
void follow_barriers(Kernel& kernel);

}  // namespace kernscope::core::emulator
