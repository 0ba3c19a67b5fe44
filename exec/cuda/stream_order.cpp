#include "exec/cuda/stream_order.hpp"

namespace kernscope::core::exec::cuda {

const std::shared_ptr<Tail>& StreamOrder::of_this_thread() {
  // The system gives a thread's id to a later one.
  static std::uint64_t threads = 0;
  thread_local const std::uint64_t number = ++threads;
  std::shared_ptr<Tail>& tail = by_thread_[number];
  if (!tail) tail = std::make_shared<Tail>(Tail{{"the default stream of thread", number}});
  expect_concurrency();
  return tail;
}

Frontier StreamOrder::others_before(const Tail& stream) const {
  if (!stream.is_blocking) return {};
  return &stream == legacy_.get() ? blocking_ : legacy_->last;
}

Frontier StreamOrder::end_of(const Tail& stream) const {
  Frontier end = others_before(stream);
  end.add(stream.last);
  return end;
}

CommandPtr StreamOrder::append(Tail& stream, Origin origin, Command::Work work, const Frontier& also_after,
                               bool overlaps) {
  const CommandPtr overlapped = overlaps ? stream.last_kernel : nullptr;
  Frontier after = overlapped ? others_before(stream) : end_of(stream);
  after.add(also_after);
  const CommandPtr command = submit(std::move(origin), std::move(after), std::move(work), overlapped);
  add(stream, command);
  return command;
}

void StreamOrder::add(Tail& stream, const CommandPtr& command) {
  stream.last = Frontier(command);
  stream.last_kernel = command->origin.kernel.empty() ? nullptr : command;
  all_.add(command);
  if (&stream == legacy_.get()) {
    blocking_ = {};
  } else if (stream.is_blocking) {
    blocking_.add(command);
  }
}

}  // namespace kernscope::core::exec::cuda
