#pragma once

// The passes that add checks. They need the kernel prepared, and not yet optimised.
// pipeline.cpp gives their order, and the reasons for it.

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Counts the runs of each basic block, and returns the operations of one run.
std::vector<std::vector<OperationCount>> count_operations(Kernel& kernel);

/// Gives local and private objects their memory.
void place_objects(Kernel& kernel, const Pointers& pointers);

/// In program order, each with its site.
std::vector<Access> find_accesses(Kernel& kernel, const Pointers& pointers);

/// Gives the accesses, and their sites, their RaceTraits. It needs the user's code still without checks.
void classify_accesses(Kernel& kernel, std::vector<Access>& accesses);

/// Finds the accesses that repeat others, and returns the alias classes of the buffers in which no two
/// work-items can touch one byte. It too needs the code without checks.
std::set<std::size_t> find_sharing(Kernel& kernel, std::vector<Access>& accesses);

/// Finds the Counters, whose accesses then go where runtime/state/own_counters.hpp says.
void find_counters(Kernel& kernel, const std::vector<Access>& accesses);

/// Runs each access only if it is inside its object, and on the host's address.
void guard_accesses(Kernel& kernel, const Pointers& pointers, std::vector<Access>& accesses);

/// Makes integer division and variable component indices safe, and reports their faults.
void guard_arithmetic(Kernel& kernel);

/// Reports floating-point operations that make a NaN or an infinity from finite values.
void check_non_finite(Kernel& kernel);

/// Records what the kernel may do to each object. Returns what it may do through pointers that could point
/// anywhere.
Usage find_usage(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses);

/// Chooses each buffer's Tracking, and takes what could race out of the usage of the `unshared` ones. Needs
/// find_usage.
void choose_tracking(Kernel& kernel, const std::vector<Access>& accesses, const Usage& wild,
                     const std::set<std::size_t>& unshared);

/// Marks the bytes of buffers that the kernel touches, and adds the layers to their usage and to `wild`.
TouchTables mark_touches(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses,
                         Usage& wild);

/// Tells the pre-filter, or the exact detector, of each access that could be part of a race. Needs
/// find_usage.
RaceChecks watch_races(Kernel& kernel, const std::vector<Access>& accesses, const Usage& wild);

/// The kernel's own instructions, definitions before uses.
std::vector<llvm::Instruction*> user_instructions(const Kernel& kernel);

/// By object: whether it is a private variable in which every read follows a write of the same bytes.
std::vector<bool> find_written_variables(const Kernel& kernel, const Pointers& pointers,
                                         const std::vector<Access>& accesses);

/// Computes which bits of each of `instructions` were never written, and reports their bad uses.
void track_definedness(Kernel& kernel, const std::vector<llvm::Instruction*>& instructions,
                       const std::vector<Access>& accesses, std::vector<bool> written_variables);

/// Has loops that search, or use the results of atomics, fetch what later work-items will need.
void prefetch_tables(Kernel& kernel, const std::vector<Access>& accesses);

/// Gives guarded accesses their cheapest host form.
void finish_accesses(Kernel& kernel, const std::vector<Access>& accesses);

}  // namespace kernscope::core::emulator
