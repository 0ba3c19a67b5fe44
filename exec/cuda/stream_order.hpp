#pragma once

#include <map>

#include "exec/common/commands.hpp"

namespace kernscope::core::exec::cuda {

/// What a stream's next command must follow, apart from the rule of the legacy stream.
struct Tail {
  QueueName name;
  bool is_blocking = true;
  Frontier last;
  CommandPtr last_kernel;  ///< If nothing has come since.
};

/// The order among one context's streams. The legacy default stream waits for all blocking ones, and they for
/// it.
class StreamOrder {
 public:
  const std::shared_ptr<Tail>& legacy() { return legacy_; }
  const std::shared_ptr<Tail>& of_this_thread();

  /// What a command that came now would follow.
  Frontier end_of(const Tail& stream) const;
  [[nodiscard]] const Frontier& all() const { return all_; }

  /// With `overlaps`, it may start before the stream's last kernel has ended.
  CommandPtr append(Tail& stream, Origin origin, Command::Work work, const Frontier& also_after = {},
                    bool overlaps = false);
  /// For a command that has been made to follow `end_of` the stream.
  void add(Tail& stream, const CommandPtr& command);

 private:
  [[nodiscard]] Frontier others_before(const Tail& stream) const;

  std::shared_ptr<Tail> legacy_ = std::make_shared<Tail>(Tail{{"the default stream"}});
  Frontier blocking_;  ///< Since the legacy stream's last command.
  Frontier all_;
  std::map<std::uint64_t, std::shared_ptr<Tail>> by_thread_;
};

}  // namespace kernscope::core::exec::cuda
