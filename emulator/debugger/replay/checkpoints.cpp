#include "emulator/debugger/replay/checkpoints.hpp"

#include <algorithm>
#include <set>

namespace kernscope::core::emulator::debug {
namespace {

constexpr std::size_t kMostKept = 64;
constexpr std::uint64_t kMostBytes = std::uint64_t{512} << 20;  ///< Beyond those of the first and the last.

}  // namespace

Checkpoints::Snapshot Checkpoints::capture() {
  Snapshot snapshot{.ids_used = memory_.ids_used()};
  for (Buffer* buffer : memory_.live_buffers()) {
    buffer->definedness.is_whole();  // Which then needs no bits.
    std::shared_ptr<const BufferCopy> copy = latest_.buffers[buffer->object.address];
    if (!copy || !copy->data.is_copy_of(buffer->data) || !copy->definedness.is_copy_of(buffer->definedness)) {
      copy = std::make_shared<BufferCopy>(
          BufferCopy{buffer->data.copy(), buffer->definedness.copy(), buffer->is_on_heap});
    }
    snapshot.buffers[buffer->object.address] = std::move(copy);
  }
  return latest_ = snapshot;
}

void Checkpoints::restore(const Snapshot& snapshot) {
  heap_.clear();
  // The heap's blocks come last, and get the addresses that they had.
  for (const auto& [address, copy] : snapshot.buffers) {
    if (copy->is_on_heap) memory_.set_ids_used(object_id_in(address) - kFirstBufferId);
    Buffer* buffer = copy->is_on_heap ? heap_.allocate(copy->data.size()) : memory_.find(address);
    invariant(buffer != nullptr && buffer->object.address == address,
              "each buffer comes back at its address");
    std::ranges::copy(copy->data.bytes(), buffer->data.data());
    buffer->definedness = copy->definedness.copy();
  }
  memory_.set_ids_used(snapshot.ids_used);
  latest_ = snapshot;
}

bool Checkpoints::is_over_budget() const {
  if (kept_.size() <= 2) return false;
  std::set<const BufferCopy*> counted;
  std::uint64_t bytes = 0;
  const auto count = [&](const Snapshot& snapshot) {
    for (const auto& [address, copy] : snapshot.buffers)
      bytes += counted.insert(copy.get()).second ? copy->data.size() : 0;
  };
  count(kept_.begin()->second);
  count(kept_.rbegin()->second);
  bytes = 0;
  for (const auto& [run, snapshot] : kept_) count(snapshot);
  return bytes > kMostBytes || kept_.size() > kMostKept;
}

void Checkpoints::keep(RunId run) {
  if (kept_.contains(run)) return;
  while (is_over_budget()) {
    for (auto next = std::next(kept_.begin()); next != kept_.end() && std::next(next) != kept_.end();)
      next = std::next(kept_.erase(next));
  }
  kept_[run] = capture();
}

}  // namespace kernscope::core::emulator::debug
