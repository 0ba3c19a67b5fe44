#pragma once

#include "exec/opencl/event.hpp"

namespace kernscope::core::exec::opencl {

/// The last three parameters of each clEnqueue call.
struct EventArguments {
  cl_uint count;
  const cl_event* waits;
  cl_event* made;
};

/// What a clEnqueue call says of its command's order.
class Command {
 public:
  Command(cl_command_queue queue, const EventArguments& events);

  template <class T>
  [[nodiscard]] std::shared_ptr<T> find(T::Id id) const {
    return find_in<T>(queue_->context, id);
  }

  /// `work` owns all that it needs.
  void submit(cl_command_type type, cl_bool is_blocking, exec::Command::Work work = nullptr) const;

 private:
  std::shared_ptr<Queue> queue_;
  Events waits_;
  cl_event* made_;
};

/// The clEnqueue call for a function that takes its Command first.
template <auto kFunction>
inline constexpr auto kEnqueue =
    []<class Result, class... Arguments>(Result (*)(const Command&, Arguments...)) {
      return +[](cl_command_queue queue, Arguments... arguments, cl_uint count, const cl_event* waits,
                 cl_event* event) { return kFunction(Command(queue, {count, waits, event}), arguments...); };
    }(kFunction);

}  // namespace kernscope::core::exec::opencl
