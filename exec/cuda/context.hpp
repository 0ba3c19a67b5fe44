#pragma once

#include "emulator/emulator.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "exec/cuda/resources.hpp"
#include "exec/cuda/stream_order.hpp"

namespace kernscope::core::exec::cuda {

// Of CUlimit.
inline constexpr unsigned kHeapLimit = 2;
inline constexpr unsigned kSyncDepthLimit = 3;

struct Context : Resource {
  static constexpr std::string_view kNoun = "context";
  [[nodiscard]] bool owns_others() const override { return true; }

  struct Settings {
    unsigned flags = 0;
    int cache_preference = 0;
    /// By CUlimit: the stack, printf's buffer, the heap, and so on. Only the heap's applies in the emulator.
    std::array<std::size_t, 7> limits{1024, 1 << 20, emulator::kDefaultHeapBytes, 2, 2048, 64, 0};
    bool has_used_heap = false;
    int fault = 0;  ///< After a kernel has trapped or hung, every call returns this.
  };
  Settings settings;
  const std::shared_ptr<StreamOrder> order = std::make_shared<StreamOrder>();
};

/// The calling thread's. Refuses the call if there is none, or a kernel has ruined it.
Context& current_context();

/// For the runtime: makes the primary context current if no other is.
void use_primary_context(bool even_if_another_is_current);
void reset_primary_context(int device);
void set_primary_flags(int device, unsigned flags);

/// Waits for all the work of the current context, if there is one.
void drain_if_current();
void synchronise();
/// Refuses the call if a kernel has ruined the context.
void require_unharmed(Handle context);
void get_limit(std::size_t* value, unsigned limit);
void set_limit(unsigned limit, std::size_t value);
void get_cache_preference(int* preference);
void set_cache_preference(int preference);

}  // namespace kernscope::core::exec::cuda
