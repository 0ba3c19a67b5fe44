#pragma once

#include <cstdio>

// The steps that a test gives to a CUDA or an OpenCL program on its standard input.
namespace script {

inline constexpr int kInts = 3000;  ///< In each buffer.
/// The last is managed memory, or in OpenCL an array of the host's.
inline constexpr int kBuffers = 3;
inline constexpr int kHostBuffer = kBuffers - 1;

// CUDA's are the legacy stream, the thread's, two that block and two that do not. OpenCL's are in order up to
// the same place, and then out of order.
inline constexpr int kQueues = 6;
inline constexpr int kFirstLooseQueue = 4;
inline constexpr int kEvents = 3;  ///< Each OpenCL command replaces one.

enum Operation : unsigned char {
  Reads,  // These three are kernels.
  Writes,
  Adds,
  Copies,
  Fills,
  Marks,   ///< An event's record, or a marker.
  Awaits,  ///< A stream's wait for an event, or a barrier.
  FinishesQueue,
  FinishesEvent,
  QueriesEvent,
  HostReads,
  HostWrites,
  Operations
};

struct Step {
  int operation, queue, buffer, source, first, stride, count, event;
  int waits;  ///< In OpenCL, a bit for each event.
  int is_blocking;
  int is_held;  ///< By a polling kernel, or a user event, until the next step that is no plain submission.

  [[nodiscard]] bool releases() const { return operation > Awaits || is_blocking != 0; }
};

inline bool read(Step& step) { return std::fread(&step, sizeof step, 1, stdin) == 1; }

}  // namespace script
