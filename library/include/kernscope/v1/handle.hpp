#pragma once

#include <memory>
#include <utility>

namespace kernscope::v1::detail {

struct ArrayState;
struct BackendState;
struct EventState;
struct KernelState;
struct ProgramState;
struct QueueState;

[[noreturn]] void throw_empty_handle();

/// All that a public class holds, so that its state can change without breaking programs.
template <class State>
class Handle {
 public:
  Handle() = default;
  explicit Handle(std::shared_ptr<State> state) : state_(std::move(state)) {}

  friend const std::shared_ptr<State>& state_of(const Handle& handle) {
    if (!handle.state_) throw_empty_handle();
    return handle.state_;
  }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace kernscope::v1::detail
