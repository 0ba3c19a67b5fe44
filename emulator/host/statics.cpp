#include "emulator/host/statics.hpp"

#include <atomic>
#include <memory>

namespace kernscope::core::emulator {
namespace {

std::atomic<bool> statics_are_kept = false;

struct Destructor {
  void (*function)(void*);
  void* object;
};

void destroy_unless_kept(void* registered) {
  const std::unique_ptr<Destructor> destructor(static_cast<Destructor*>(registered));
  if (!statics_are_kept) destructor->function(destructor->object);
}

}  // namespace

void keep_statics_at_exit() { statics_are_kept = true; }

// The library is linked with --wrap=__cxa_atexit.
int register_for_exit(void (*function)(void*), void* object, void* library) __asm__("__real___cxa_atexit");
int register_destructor(void (*function)(void*), void* object, void* library) __asm__("__wrap___cxa_atexit");

int register_destructor(void (*function)(void*), void* object, void* library) {
  return register_for_exit(destroy_unless_kept, new Destructor{function, object}, library);
}

}  // namespace kernscope::core::emulator
