#include "emulator/runtime/sync/thread_copies.hpp"

#include <algorithm>

#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"

namespace kernscope::core::emulator {
namespace {

/// With more in flight, a thread's copies are left to the exact detector.
constexpr std::size_t kMostPrefiltered = 512;

bool overlap(const Bytespan& a, const Bytespan& b) {
  return a.object->address == b.object->address && a.offset < b.offset + b.size &&
         b.offset < a.offset + a.size;
}

}  // namespace

void ThreadCopies::prefilter(Group& group, std::uint32_t item, const Touch& touch) {
  group.launch().prefilter->touch(group, {item, touch.site, touch.kind, touch.bytes});
}

void ThreadCopies::reset() {
  for (Thread& thread : threads_) {
    thread.touches.clear();
    thread.committed = 0;
  }
}

void ThreadCopies::begin(Group& group, std::uint32_t item, std::uint32_t site, const Bytespan& bytes) {
  const LaunchState& launch = group.launch();
  threads_.resize(launch.group_size);
  Thread& thread = threads_[item];
  Touch touch{bytes, site, launch.layout.sites[site].access, thread.committed};
  if (launch.detector != nullptr) {
    touch.number = launch.detector->begin_copy();
    launch.detector->access(group, copy_by(item), site, touch.kind, bytes);
  } else {
    // The pre-filter knows all of a thread's copies as one work-item, so it cannot see them clash.
    const auto clashes = [&](const Touch& other) {
      return writes(touch.kind) && overlap(other.bytes, bytes);
    };
    if (thread.touches.size() > kMostPrefiltered || std::ranges::any_of(thread.touches, clashes))
      launch.suspect_race();
    prefilter(group, kFirstCopyItem + item, touch);
  }
  if (!launch.is_race_suspected()) thread.touches.push_back(touch);
}

void ThreadCopies::commit(std::uint32_t item) {
  if (!threads_.empty()) ++threads_[item].committed;
}

void ThreadCopies::await(Group& group, std::uint32_t item, std::uint64_t batches_left) {
  if (threads_.empty()) return;
  Thread& thread = threads_[item];
  const auto end = std::ranges::find_if(
      thread.touches, [&](const Touch& touch) { return thread.committed - touch.batch <= batches_left; });
  for (const Touch& touch : std::span(thread.touches.begin(), end)) {
    if (RaceDetector* detector = group.launch().detector) {
      detector->complete_copy(group, copy_by(item), touch.number);
    } else if (touch.bytes.object->space == Space::Local) {
      group.launch().prefilter->forget_local_accesses(group, kFirstCopyItem + item, touch.bytes);
      prefilter(group, item, touch);
    }
  }
  thread.touches.erase(thread.touches.begin(), end);
}

void ThreadCopies::stay_in_flight(Group& group) const {
  for (std::uint32_t item = 0; group.launch().prefilter != nullptr && item < threads_.size(); ++item) {
    for (const Touch& touch : threads_[item].touches) prefilter(group, kFirstCopyItem + item, touch);
  }
}

void calls::record_async_access(GroupState* state, std::uint32_t item, std::uint32_t site,
                                const Object* object, std::uint64_t offset, std::uint64_t size) {
  if (size != 0) state->group->copies->begin(*state->group, item, site, {object, offset, size});
}

void calls::commit_copies(GroupState* state, std::uint32_t item, std::uint32_t /*site*/) {
  state->group->copies->commit(item);
}

void calls::await_copies(GroupState* state, std::uint32_t item, std::uint32_t /*site*/,
                         std::uint64_t batches_left) {
  state->group->copies->await(*state->group, item, batches_left);
}

}  // namespace kernscope::core::emulator
