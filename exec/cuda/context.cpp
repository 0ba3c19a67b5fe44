#include "exec/cuda/context.hpp"

#include "exec/cuda/device.hpp"

namespace kernscope::core::exec::cuda {
namespace {

constexpr unsigned kContextFlags = 0xff;
constexpr std::size_t kMaxDepth = 256;

/// Plain data, since the program may call us from destructors that run after a thread's own.
struct Stack {
  std::array<Handle, kMaxDepth> contexts;
  std::size_t depth;

  [[nodiscard]] Handle top() const { return depth != 0 ? contexts.at(depth - 1) : nullptr; }
};
thread_local Stack stack;

struct Primary {
  Context& context = publish<Context>(nullptr);
  unsigned references = 0;
  bool is_held_by_runtime = false;
};

Primary& primary() {
  static auto* const instance = new Primary;
  return *instance;
}

/// Another thread may destroy it meanwhile.
void drain(const Context& context) { wait_for(context.order->all()); }

void push(Handle context) {
  require(context != nullptr, kInvalidValue, "the context is null");
  find<Context>(context, kInvalidContext);
  if (stack.depth == kMaxDepth)
    refuse_feature(fmt::format("more than {} contexts on a thread's stack", kMaxDepth));
  stack.contexts.at(stack.depth++) = context;
}

void pop(Handle* context) {
  require(stack.depth != 0, kInvalidContext, "the thread has no current context");
  give_if_asked(context, stack.top());
  --stack.depth;
}

void set_current(Handle context) {
  if (context != nullptr) find<Context>(context, kInvalidContext);
  if (stack.depth != 0) pop(nullptr);
  if (context != nullptr) push(context);
}

/// A null handle means the current one, whatever its state.
Context& named_or_current(Handle context) {
  if (context != nullptr) return find<Context>(context, kInvalidContext);
  // Bindings ask this way whether they must make one.
  if (stack.depth == 0) throw Refusal(kInvalidContext, "", Blame::None);
  return find<Context>(stack.top(), kContextIsDestroyed);
}

void create(Handle* result, unsigned flags, int device) {
  require_device(device);
  require_flags(flags, kContextFlags);
  give(result, nullptr);
  auto& context = publish<Context>(nullptr);
  context.settings.flags = flags;
  push(*result = context.handle);
}

void destroy_context(Handle handle) {
  require(handle != nullptr, kInvalidValue, "the context is null");
  drain(find<Context>(handle, kInvalidContext));
  auto& context = find<Context>(handle, kInvalidContext);
  require(&context != &primary().context, kInvalidContext, "the primary context is released, not destroyed");
  if (stack.top() == handle) pop(nullptr);
  destroy(context);
}

void retain_primary(Handle* context, int device) {
  require_device(device);
  give(context, primary().context.handle);
  ++primary().references;
}

void release_primary(int device) {
  require_device(device);
  require(primary().references != 0, kInvalidContext,
          "the primary context is released more often than retained");
  if (--primary().references == 0) reset_primary_context(device);
}

void get_device(int* device, Handle context) {
  named_or_current(context);
  give(device, 0);
}

std::size_t& limit_of(unsigned limit) {
  auto& limits = current_context().settings.limits;
  require(limit < limits.size(), kInvalidValue, "limit {} is not known", limit);
  return limits.at(limit);
}

void require_unharmed(const Context& context) {
  if (context.settings.fault != 0) throw Refusal(context.settings.fault, "", Blame::None);
}

}  // namespace

Context& current_context() {
  require(stack.depth != 0, kInvalidContext, "the thread has no current context");
  auto& context = find<Context>(stack.top(), kContextIsDestroyed);
  require(&context != &primary().context || primary().references != 0, kContextIsDestroyed,
          "the primary context has been released");
  require_unharmed(context);
  return context;
}

void use_primary_context(bool even_if_another_is_current) {
  if (stack.depth == 0 || even_if_another_is_current) set_current(primary().context.handle);
  if (stack.top() == primary().context.handle && !std::exchange(primary().is_held_by_runtime, true))
    ++primary().references;
}

void reset_primary_context(int device) {
  require_device(device);
  drain(primary().context);
  destroy_all_owned_by(primary().context.handle);
  primary().context.settings = {};
}

void set_primary_flags(int device, unsigned flags) {
  require_device(device);
  require_flags(flags, kContextFlags);
  primary().context.settings.flags = flags;
}

void drain_if_current() {
  if (const auto* context = dynamic_cast<Context*>(live_resource(stack.top()))) drain(*context);
}

void require_unharmed(Handle context) { require_unharmed(find<Context>(context, kContextIsDestroyed)); }

void synchronise() {
  drain(current_context());
  current_context();
}

void get_limit(std::size_t* value, unsigned limit) { give(value, limit_of(limit)); }
void get_cache_preference(int* preference) { give(preference, current_context().settings.cache_preference); }

void set_limit(unsigned limit, std::size_t value) {
  require(limit != kHeapLimit || !current_context().settings.has_used_heap, kInvalidValue,
          "the heap's size cannot be set once a kernel that uses malloc or free has been launched");
  if (limit == kSyncDepthLimit && architecture() >= 90)
    throw Refusal(kUnsupportedLimit, "devices from sm_90 on have no such limit", Blame::Warning);
  limit_of(limit) = value;
}

void set_cache_preference(int preference) {
  require(preference >= 0 && preference <= 3, kInvalidValue, "preference {} is not known", preference);
  current_context().settings.cache_preference = preference;
}

KERNSCOPE_DRIVER(cuCtxCreate_v2, create)
KERNSCOPE_DRIVER(cuCtxCreate_v3,
                 [](Handle* context, const void*, int affinities, unsigned flags, int device) {
                   if (affinities != 0) refuse_feature("execution affinity");
                   create(context, flags, device);
                 })
KERNSCOPE_DRIVER(cuCtxCreate_v4, [](Handle* context, const void*, unsigned flags, int device) {
  create(context, flags, device);
})
KERNSCOPE_DRIVER(cuCtxDestroy_v2, destroy_context)
KERNSCOPE_DRIVER(cuCtxDetach, destroy_context)
KERNSCOPE_DRIVER(cuCtxPushCurrent_v2, push)
KERNSCOPE_DRIVER(cuCtxPopCurrent_v2, pop)
KERNSCOPE_DRIVER(cuCtxSetCurrent, set_current)
KERNSCOPE_DRIVER(cuCtxGetCurrent, [](Handle* context) { give(context, stack.top()); })
KERNSCOPE_DRIVER(cuCtxGetDevice, [](int* device) { get_device(device, nullptr); })
KERNSCOPE_DRIVER(cuCtxGetDevice_v2, get_device)
KERNSCOPE_DRIVER(cuCtxGetFlags,
                 [](unsigned* flags) { give(flags, named_or_current(nullptr).settings.flags); })
KERNSCOPE_DRIVER(cuCtxGetId, [](Handle context, std::uint64_t* id) {
  give(id, address_of(named_or_current(context).handle));
})
KERNSCOPE_DRIVER(cuCtxGetApiVersion, [](Handle context, unsigned* version) {
  named_or_current(context);
  give(version, 3020);
})
KERNSCOPE_DRIVER(cuCtxSynchronize, synchronise)
KERNSCOPE_DRIVER(cuCtxSynchronize_v2, [](Handle context) {
  if (context == nullptr) context = current_context().handle;
  drain(named_or_current(context));
  require_unharmed(context);
})
KERNSCOPE_DRIVER(cuCtxGetLimit, get_limit)
KERNSCOPE_DRIVER(cuCtxSetLimit, set_limit)
KERNSCOPE_DRIVER(cuCtxGetCacheConfig, get_cache_preference)
KERNSCOPE_DRIVER(cuCtxSetCacheConfig, set_cache_preference)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxRetain, retain_primary)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxRelease, release_primary)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxRelease_v2, release_primary)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxReset, reset_primary_context)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxReset_v2, reset_primary_context)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxSetFlags, set_primary_flags)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxSetFlags_v2, set_primary_flags)
KERNSCOPE_DRIVER(cuDevicePrimaryCtxGetState, [](int device, unsigned* flags, int* is_active) {
  require_device(device);
  give(flags, primary().context.settings.flags);
  give(is_active, primary().references != 0 ? 1 : 0);
})

}  // namespace kernscope::core::exec::cuda
