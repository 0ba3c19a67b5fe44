#pragma once

#include <sys/types.h>

#include <string>

#include "model/backend/backend.hpp"
#include "model/support/files.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::device {

/// A running kernscope-worker, or the command that leads to one. Its standard input and output are one
/// socket. It is stopped with this object.
class WorkerProcess : Immovable {
 public:
  explicit WorkerProcess(const WorkerRoute& route);
  ~WorkerProcess();

  [[nodiscard]] int socket() const { return socket_.get(); }

  /// Ends it unless it has ended. Returns how it ended, such as "signal 11 (Segmentation fault)".
  std::string stop();

  /// The end of what it wrote to standard error.
  [[nodiscard]] std::string last_words() const;

 private:
  bool ends_soon(int& status) const;

  bool is_wrapped_;
  Descriptor socket_;
  Descriptor errors_;
  pid_t pid_ = 0;
};

}  // namespace kernscope::core::device
