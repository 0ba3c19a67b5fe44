#include "emulator/runtime/state/own_counters.hpp"

#include <cstring>

namespace kernscope::core::emulator {
namespace {

/// Threads seldom meet in a larger buffer.
constexpr std::uint64_t kMostCounterBytes = 256 << 10;
constexpr std::uint64_t kFewestItemsForCopies = 4096;

template <class Word>
std::span<Word> words_in(const Pages& copy) {
  return {copy.as<Word>(), copy.size() / sizeof(Word)};
}

template <class Word>
void merge_into(std::byte* buffer, const Pages& copy, Reduction reduction) {
  for (const Word own : words_in<Word>(copy)) {
    // What no atomic has touched must not be written: the launch's undo has not saved it.
    if (own != identity_of<Word>(reduction)) {
      Word word = 0;
      std::memcpy(&word, buffer, sizeof word);
      word = combine(reduction, word, own);
      std::memcpy(buffer, &word, sizeof word);
    }
    buffer += sizeof own;
  }
}

}  // namespace

OwnCounters::OwnCounters(const LaunchState& launch) : launch_(launch) {
  for (std::size_t index = 0; index < launch.objects.size(); ++index) {
    if (!launch.layout.objects[index].counter) continue;
    hosts_.resize(index + 1);
    hosts_[index] = launch.objects[index].host.pointer();
  }
}

void OwnCounters::separate() {
  for (std::size_t index = 0; index < hosts_.size(); ++index) {
    const Object& object = launch_.objects[index];
    const std::optional<Counter>& counter = launch_.layout.objects[index].counter;
    if (!counter || object.size > kMostCounterBytes ||
        volume(launch_.geometry.global) < std::max(object.size, kFewestItemsForCopies) ||
        std::ranges::count(launch_.objects, object.buffer, &Object::buffer) > 1)
      continue;
    const Pages& copy = copies_.emplace_back(index, Pages(object.size)).second;
    if (counter->is_long) {
      std::ranges::fill(words_in<std::uint64_t>(copy), identity_of<std::uint64_t>(counter->reduction));
    } else {
      std::ranges::fill(words_in<std::uint32_t>(copy), identity_of<std::uint32_t>(counter->reduction));
    }
    hosts_[index] = copy.data();
  }
}

void OwnCounters::merge() {
  for (const auto& [index, copy] : copies_) {
    const Counter counter = launch_.layout.objects[index].counter.value_or(Counter{});
    (counter.is_long
         ? merge_into<std::uint64_t>
         : merge_into<std::uint32_t>)(launch_.objects[index].host.pointer(), copy, counter.reduction);
  }
}

}  // namespace kernscope::core::emulator
