#pragma once

#include <vector>

#include "emulator/runtime/faults/warp_faults.hpp"
#include "emulator/runtime/memory/pages.hpp"
#include "emulator/runtime/state/fault_log.hpp"
#include "emulator/runtime/state/library_sites.hpp"

namespace kernscope::core::emulator {

/// Remembers, for one group, where its never-written values were first read. Only such values ever come here.
class Origins {
 public:
  explicit Origins(const LaunchState& launch) : launch_(launch), library_(launch) {}

  void reset() {
    ++generation_;
    reads_.clear();
  }

  OriginHandle read(std::uint32_t item, std::uint32_t site, const Bytespan& bytes);
  /// What a shuffle got from a lane that took no part.
  OriginHandle read_absent_lane(std::uint32_t site, const AbsentLane& read);
  void store(std::uint32_t item, const Bytespan& bytes, OriginHandle origin);
  void copy(std::uint32_t item, std::uint32_t site, const Bytespan& to, const Bytespan& from);

  [[nodiscard]] Description describe(BadUse use, OriginHandle handle) const;
  /// Reports the use at `site`; or the shuffle, if the value came from an absent lane.
  void report(Group& group, std::uint32_t item, std::uint32_t site, BadUse use, OriginHandle handle);

 private:
  struct Origin {
    Bytespan bytes;  ///< With no object, `scalar` says what it is.
    std::uint32_t site = 0;
    OriginHandle scalar = kUnknownOrigin;
    std::optional<AbsentLane> absent;
  };

  /// What was last stored in a word of local or private memory, if that was not wholly written.
  struct Stored {
    Origin origin;
    std::uint64_t generation;
    bool copied;  ///< Each byte then has its own origin, counting up from this one.
  };

  /// Null unless it is a scalar variable.
  [[nodiscard]] const ScalarRead* scalar_of(const Origin& origin) const;
  bool is_harmless(BadUse use, const Origin& origin);
  OriginHandle remember(const Origin& origin, std::uint32_t site);
  [[nodiscard]] Origin resolve(OriginHandle handle) const;
  [[nodiscard]] Origin origin_at(const Stored* words, std::uint32_t site, const Bytespan& bytes) const;
  /// The work-item's entries for the object; null for global memory, and for objects too large to follow.
  Stored* words_of(std::uint32_t item, const Object& object);

  const LaunchState& launch_;
  LibrarySites library_;
  std::uint64_t generation_ = 0;
  std::vector<Origin> reads_;
  std::vector<OriginHandle> latest_at_site_;
  std::vector<Pages> stored_;  ///< By object.
};

}  // namespace kernscope::core::emulator
