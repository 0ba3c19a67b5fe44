#pragma once

#include <functional>
#include <future>

namespace kernscope::core::emulator {

void run_on_deep_stack(const std::function<void()>& work);

/// Clang and LLVM recurse as deeply as the source nests, which generated kernels do a great deal.
template <class Work>
auto on_deep_stack(const Work& work) {
  std::packaged_task<decltype(work())()> task(work);
  run_on_deep_stack(std::ref(task));
  return task.get_future().get();
}

}  // namespace kernscope::core::emulator
