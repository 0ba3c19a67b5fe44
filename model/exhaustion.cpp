#include "model/exhaustion.hpp"

#include <unistd.h>

#include <cstdio>
#include <new>
#include <system_error>

#include "model/report.hpp"

namespace kernscope {

bool is_exhaustion(const std::exception& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr ? system->code() == std::errc::resource_unavailable_try_again ||
                                 system->code() == std::errc::not_enough_memory
                           : dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

void exit_on_uncaught_exhaustion() {
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (const std::exception_ptr uncaught = std::current_exception()) std::rethrow_exception(uncaught);
    } catch (const std::exception& error) {
      if (is_exhaustion(error)) {
        std::fprintf(stderr, "kernscope: error: %.*s\n", static_cast<int>(kNoMemory.size()),
                     kNoMemory.data());
        ::_exit(static_cast<int>(Verdict::BackendFailed));
      }
    }
    usual();
  });
}

}  // namespace kernscope
