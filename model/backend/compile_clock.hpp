#pragma once

#include <mutex>

#include "model/support/immovable.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core {

/// The time that a back end has spent compiling, which counts neither as a launch's nor against its limit.
class CompileClock {
 public:
  /// The clock runs while any of these lives.
  class Running : Immovable {
   public:
    explicit Running(CompileClock& clock) : clock_(clock) {
      const std::scoped_lock lock(clock_.mutex_);
      if (clock_.compilers_++ == 0) clock_.running_ = {};
    }
    ~Running() {
      const std::scoped_lock lock(clock_.mutex_);
      if (--clock_.compilers_ == 0) clock_.past_ += clock_.running_.seconds();
    }

   private:
    CompileClock& clock_;
  };

  [[nodiscard]] double seconds() const {
    const std::scoped_lock lock(mutex_);
    return past_ + (compilers_ != 0 ? running_.seconds() : 0);
  }

 private:
  mutable std::mutex mutex_;
  double past_ = 0;
  unsigned compilers_ = 0;
  Stopwatch running_;
};

}  // namespace kernscope::core
