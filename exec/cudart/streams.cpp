#include "exec/cuda/streams.hpp"

#include "exec/cudart/api.hpp"

namespace kernscope::core::exec::cuda {

KERNSCOPE_RUNTIME(cudaDeviceGetStreamPriorityRange, get_priority_range)
KERNSCOPE_RUNTIME(cudaStreamCreate, [](Handle* stream) { create_stream(stream, 0); })
KERNSCOPE_RUNTIME(cudaStreamCreateWithFlags, create_stream)
KERNSCOPE_RUNTIME(cudaStreamCreateWithPriority, create_stream_with_priority)
KERNSCOPE_RUNTIME(cudaStreamDestroy, destroy_stream)
KERNSCOPE_RUNTIME(cudaStreamQuery, query_stream)
KERNSCOPE_RUNTIME(cudaStreamSynchronize, synchronise_stream)
KERNSCOPE_RUNTIME(cudaStreamGetFlags, get_stream_flags)
KERNSCOPE_RUNTIME(cudaStreamGetPriority, get_stream_priority)
KERNSCOPE_RUNTIME(cudaStreamGetId, get_stream_id)
KERNSCOPE_RUNTIME(cudaStreamGetDevice, get_stream_device)
KERNSCOPE_RUNTIME(cudaStreamIsCapturing, get_capture_status)
KERNSCOPE_RUNTIME(cudaStreamWaitEvent, wait_for_event)
KERNSCOPE_RUNTIME(cudaStreamAddCallback, add_callback)
KERNSCOPE_RUNTIME(cudaLaunchHostFunc, call_host_function)
KERNSCOPE_RUNTIME(cudaEventCreate, [](Handle* event) { create_event(event, 0); })
KERNSCOPE_RUNTIME(cudaEventCreateWithFlags, create_event)
KERNSCOPE_RUNTIME(cudaEventDestroy, destroy_event)
KERNSCOPE_RUNTIME(cudaEventRecord, record_event)
KERNSCOPE_RUNTIME(cudaEventRecordWithFlags, record_event_with_flags)
KERNSCOPE_RUNTIME(cudaEventQuery, query_event)
KERNSCOPE_RUNTIME(cudaEventSynchronize, await_event)
KERNSCOPE_RUNTIME(cudaEventElapsedTime, get_elapsed_time)

}  // namespace kernscope::core::exec::cuda
