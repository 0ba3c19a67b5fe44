#pragma once

#include <string_view>

// When each of the ways in host_area.hpp comes into play, and what becomes of the faults.
namespace kernscope::core::exec {

// For the gate.
/// Before its lock is taken.
void pause_host_watch();
/// With the lock, before anything else: reports what the host has done since.
void check_host();
/// The last thing with the lock.
void watch_host(bool returns_to_program);
void end_host_watch();
/// A forked child has its own copy of the memory that they use.
void forget_parents_commands();

/// Tells the user, once, that the host has been out of sight.
void note_lapse(std::string_view cause);

/// From now on the host's faults come here first. That also names the device pointers among them.
void catch_faults();

}  // namespace kernscope::core::exec
