#include "exec/opencl/queue.hpp"

#include "exec/common/callbacks.hpp"
#include "exec/opencl/command.hpp"
#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags) {
  auto queue = make_in<Queue>(find<Context>(context));
  require_device(device);
  require((flags & ~(kQueueProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) == 0,
          CL_INVALID_VALUE, "{:#x} is no set of a queue's properties", flags);
  if ((flags & ~kQueueProperties) != 0) refuse_lacking(CL_INVALID_QUEUE_PROPERTIES, "device-side queues");
  queue->flags = flags;
  static std::uint64_t count = 0;
  queue->number = ++count;
  if (count > 1 || !queue->is_in_order()) expect_concurrency();
  return publish(queue);
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* properties) {
  const auto list = property_list(properties, CL_INVALID_VALUE);
  for (std::size_t i = 0; i + 1 < list.size(); i += 2)
    require(list[i] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE, "property {:#x} is not supported", list[i]);
  cl_command_queue queue = create_queue(context, device, list.size() > 1 ? list[1] : 0);
  find<Queue>(queue)->properties = list;
  return queue;
}

Reply queue_info(cl_command_queue id, cl_command_queue_info name) {
  const auto queue = find<Queue>(id);
  switch (name) {
    case CL_QUEUE_DEVICE: return Reply::pointer(the_device());
    case CL_QUEUE_PROPERTIES: return Reply::of<cl_bitfield>(queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY: return Reply::list(queue->properties);
    case CL_QUEUE_DEVICE_DEFAULT: return Reply::pointer(nullptr);
    case CL_QUEUE_SIZE:
      throw Refusal(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size", Blame::Warning);
    default: return queue->common_info(name, CL_QUEUE_CONTEXT, CL_QUEUE_REFERENCE_COUNT);
  }
}

/// A command runs as soon as it can, so nothing is left to flush.
void flush(cl_command_queue id) { find<Queue>(id); }

void finish_queue(cl_command_queue id) {
  exec::wait_for(find<Queue>(id)->all);
  give_way_to_callbacks();
}

/// OpenCL asks only for a flush, but drivers wait.
void release_queue(cl_command_queue id) {
  const auto queue = find<Queue>(id);
  release<Queue>(id);
  if (queue->references() == 0) tell_host(queue->all.moment());
}

template <cl_command_type kType>
void enqueue_point(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  Command(queue, {count, waits, event}).submit(kType, CL_FALSE);
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  find<Queue>(queue);
  require(event != nullptr, CL_INVALID_VALUE, "the place for the event is null");
  enqueue_point<CL_COMMAND_MARKER>(queue, 0, nullptr, event);
}

void enqueue_barrier(cl_command_queue queue) {
  enqueue_point<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event* waits) {
  find<Queue>(queue);
  find_events(count, waits);
  enqueue_point<CL_COMMAND_BARRIER>(queue, count, waits, nullptr);
}

}  // namespace

void serve_queues(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateCommandQueue, create_queue);
  KERNSCOPE_SERVE(clCreateCommandQueueWithProperties, create_queue_with_properties);
  KERNSCOPE_SERVE(clRetainCommandQueue, retain<Queue>);
  KERNSCOPE_SERVE(clReleaseCommandQueue, release_queue);
  KERNSCOPE_SERVE(clGetCommandQueueInfo, queue_info);
  KERNSCOPE_SERVE(clFlush, flush);
  KERNSCOPE_SERVE(clFinish, finish_queue);
  KERNSCOPE_SERVE(clEnqueueMarkerWithWaitList, enqueue_point<CL_COMMAND_MARKER>);
  KERNSCOPE_SERVE(clEnqueueBarrierWithWaitList, enqueue_point<CL_COMMAND_BARRIER>);
  KERNSCOPE_SERVE(clEnqueueMarker, enqueue_marker);
  KERNSCOPE_SERVE(clEnqueueBarrier, enqueue_barrier);
  KERNSCOPE_SERVE(clEnqueueWaitForEvents, enqueue_wait);
}

}  // namespace kernscope::core::exec::opencl
