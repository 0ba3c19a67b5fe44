#pragma once

#include <sys/types.h>

#include <string>

#include "model/files.hpp"

namespace kernscope::device {

/// A running kernscope-worker, whose standard input and output are one socket. It is killed with this object.
class WorkerProcess {
 public:
  WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  [[nodiscard]] int socket() const { return socket_.get(); }

  /// Kills it unless it has ended. Returns how it ended, such as "signal 11 (Segmentation fault)".
  std::string stop();

  /// The end of what it wrote to standard error.
  [[nodiscard]] std::string last_words() const;

 private:
  Descriptor socket_;
  Descriptor errors_;
  pid_t pid_ = 0;
};

}  // namespace kernscope::device
