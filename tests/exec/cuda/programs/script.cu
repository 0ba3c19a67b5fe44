#include "tests/exec/script.hpp"

using namespace script;

__global__ void reads(const int* values, int stride) {
  if (values[threadIdx.x * stride] == -1) __trap();
}
__global__ void writes(int* values, int stride) { values[threadIdx.x * stride] = 1; }
__global__ void adds(int* values, int stride) { atomicAdd(&values[threadIdx.x * stride], 1); }
__global__ void hold(volatile int* releases, int before) {
  while (*releases == before) {
  }
}

int main() {
  int* buffers[kBuffers];
  cudaStream_t streams[kQueues] = {cudaStreamLegacy, cudaStreamPerThread};
  cudaEvent_t events[kEvents];
  for (int i = 0; i < kBuffers; ++i) {
    i == kHostBuffer ? cudaMallocManaged(&buffers[i], 4 * kInts) : cudaMalloc(&buffers[i], 4 * kInts);
    cudaMemset(buffers[i], 0, 4 * kInts);
  }
  for (int i = 2; i < kQueues; ++i) cudaStreamCreateWithFlags(&streams[i], i >= kFirstLooseQueue);
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  cudaDeviceSynchronize();
  int fresh = 1000000;
  volatile int* releases;
  cudaMallocHost(&releases, sizeof(int));
  *releases = 0;
  for (Step step; read(step);) {
    const cudaStream_t stream = streams[step.queue];
    int* place = buffers[step.buffer] + step.first;
    const int* source = buffers[step.source] + step.first;
    if (step.releases()) *releases = *releases + 1;
    if (step.is_held) hold<<<1, 1, 0, stream>>>(releases, *releases);
    switch (step.operation) {
      case Reads: reads<<<1, step.count, 0, stream>>>(place, step.stride); break;
      case Writes: writes<<<1, step.count, 0, stream>>>(place, step.stride); break;
      case Adds: adds<<<1, step.count, 0, stream>>>(place, step.stride); break;
      case Copies:
        step.is_blocking ? cudaMemcpy(place, source, 4 * step.count, cudaMemcpyDefault)
                         : cudaMemcpyAsync(place, source, 4 * step.count, cudaMemcpyDefault, stream);
        break;
      case Fills:
        step.is_blocking ? cudaMemset(place, 0, 4 * step.count)
                         : cudaMemset2DAsync(place, 4 * step.stride, 0, 4, step.count, stream);
        break;
      case Marks: cudaEventRecord(events[step.event], stream); break;
      case Awaits: cudaStreamWaitEvent(stream, events[step.event]); break;
      case FinishesQueue: cudaStreamSynchronize(stream); break;
      case FinishesEvent: cudaEventSynchronize(events[step.event]); break;
      case QueriesEvent: cudaEventQuery(events[step.event]); break;
      case HostReads: if (*place == -1) return 1; break;
      case HostWrites: *place = ++fresh; break;
    }
  }
  *releases = -1;
  cudaDeviceReset();
}
