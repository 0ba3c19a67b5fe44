#include "emulator/compiler/ir/deep_stack.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include "model/support/exhaustion.hpp"

namespace kernscope::core::emulator {

void run_on_deep_stack(const std::function<void()>& work) {
  constexpr unsigned kStackBytes = 256 << 20;
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { fail_allocation(); });
  });
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kStackBytes);
  std::reference_wrapper given(work);
  const auto start = [](void* passed) -> void* {
    const InCompiler inside;
    (*static_cast<decltype(given)*>(passed))();
    return nullptr;
  };
  // llvm::thread would abort if there is no room for the stack.
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, start, &given);
  ::pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
  ::pthread_join(thread, nullptr);
}

}  // namespace kernscope::core::emulator
