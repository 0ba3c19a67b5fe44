// Each has a faulty twin, whose name ends in "-bug", unless it is about not being disturbed. The lines of the
// fault end in its name.

#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

#include "tests/exec/opencl/host/host.hpp"
#include "tests/exec/script.hpp"

namespace host {
namespace {

constexpr const char* kSet = "kernel void set(global int* out) { out[get_global_id(0)] = 7; }";

void say(bool is_right) { std::puts(is_right ? "ok" : "wrong"); }

cl_command_queue another_queue(Device& device, bool is_in_order = true) {
  const std::array<cl_queue_properties, 3> loose{CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                                 0};
  cl_command_queue queue = clCreateCommandQueueWithProperties(device.context, device.id,
                                                              is_in_order ? nullptr : loose.data(), nullptr);
  device.releases.emplace_back([queue] { check(clFinish(queue) | clReleaseCommandQueue(queue)); });
  return queue;
}

void start_read(const Device& device, cl_mem buffer, void* to, std::size_t size) {
  check(
      clEnqueueReadBuffer(device.queue, buffer, CL_FALSE, 0, size, to, 0, nullptr, nullptr));  // stack, heap
}

template <bool kBug>
void stack(Device& device) {
  std::array<int, 4> values{};
  start_read(device, device.buffer(4, {1, 2, 3, 4}), values.data(), sizeof values);
  check(clFlush(device.queue));
  usleep(10);
  if (!kBug) check(clFinish(device.queue));
  say(*static_cast<volatile int*>(&values[2]) == 3);  // stack
}

/// Whole pages are watched whatever other threads do.
template <bool kBug>
void heap(Device& device) {
  std::atomic<bool> is_over = false;
  std::thread busy([&] {
    while (!is_over) usleep(100);
  });
  std::vector<int> values(5000, 1);
  start_read(device, device.buffer(values.size(), values), values.data(), values.size() * sizeof(int));
  if (!kBug) check(clFinish(device.queue));
  say(*static_cast<volatile int*>(&values[2500]) == 1);  // heap
  check(clFinish(device.queue));
  is_over = true;
  busy.join();
}

/// With another thread awake, only the effect of the host's write is seen.
template <bool kBug>
void refill(Device& device) {
  std::atomic<bool> is_over = false;
  std::thread busy([&] {
    while (!is_over) usleep(100);
  });
  cl_mem buffer = device.buffer(1);
  int value = 1;
  check(clEnqueueWriteBuffer(device.queue, buffer, CL_FALSE, 0, 4, &value, 0, {}, {}));  // refill
  *static_cast<volatile int*>(&value) = kBug ? 2 : 1;
  check(clFinish(device.queue));  // refill
  is_over = true;
  busy.join();
  say(true);
}

template <bool kBug>
void parts(Device& device) {
  cl_command_queue other = another_queue(device);
  cl_mem whole = device.buffer(512);
  const cl_buffer_region region{1024, 1024};
  check(device.launch(
      device.build(kSet), 256,
      {device.own(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr))}));
  const int zero = 0;
  check(clEnqueueFillBuffer(other, whole, &zero, 4, 0, kBug ? 1032 : 1024, 0, nullptr, nullptr));  // parts
  say(true);
}

/// The kernel has run before there is a second queue.
template <bool kBug, std::size_t kItems, bool kIsNew = false>
void late_queue(Device& device) {
  cl_mem buffer = kIsNew ? device.buffer(kItems) : device.buffer(kItems, std::vector(kItems, 1));
  check(device.launch(device.build(kSet), kItems, {buffer}));
  if (!kBug) check(clFinish(device.queue));
  cl_command_queue other = another_queue(device);
  const int zero = 0;
  check(clEnqueueFillBuffer(other, buffer, &zero, 4, 0, 4, 0, nullptr, nullptr));  // late_queue, late_filled
  say(true);
}

template <bool kBug>
void group_copy(Device& device) {
  cl_command_queue other = another_queue(device);
  cl_mem buffer = device.buffer(16, std::vector(16, 1));
  check(device.launch(device.build("kernel void k(global int* x) { local int t[8]; event_t e = "
                                   "async_work_group_copy(t, x + 8, 8, 0); wait_group_events(1, &e); }"),
                      1, {buffer}));
  const int zero = 0;
  check(clEnqueueFillBuffer(other, buffer, &zero, 4, 0, kBug ? 36 : 32, 0, nullptr, nullptr));  // group_copy
  say(true);
}

template <bool kBug>
void map(Device& device) {
  cl_mem buffer = device.buffer(64);
  check(device.launch(device.build(kSet), 64, {buffer}));
  void* mapped = clEnqueueMapBuffer(device.queue, buffer, !kBug, CL_MAP_READ, 0, 256, 0, {}, {}, {});  // map
  say(static_cast<volatile int*>(mapped)[5] == 7);                                                     // map
  check(clEnqueueUnmapMemObject(device.queue, buffer, mapped, 0, nullptr, nullptr));
}

template <bool kBug>
void lent(Device& device) {
  static std::array<int, 64> values;
  check(device.launch(
      device.build(kSet), 32,
      {device.own(clCreateBuffer(device.context, CL_MEM_USE_HOST_PTR, 256, values.data(), {}))}));
  *static_cast<volatile int*>(&values[kBug ? 31 : 32]) = 1;  // lent
  say(true);
}

template <bool kBug>
void copied(Device& device) {
  std::vector<int> values(4);
  start_read(device, device.buffer(4, {1, 2, 3, 4}), values.data(), 16);
  if (!kBug) check(clFinish(device.queue));
  device.own(clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, 16, values.data(), nullptr));  // copied
  say(clFinish(device.queue) == CL_SUCCESS);
}

/// Eight rows of eight ints, which the host has sixteen ints apart.
cl_mem plane(Device& device, cl_mem_flags flags, void* host) {
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE2D,
                                  .image_width = 8,
                                  .image_height = 8,
                                  .image_row_pitch = host != nullptr ? 64U : 0U};
  return device.own(
      clCreateImage(device.context, flags, &format, &description, host, nullptr));  // copied_rows
}

constexpr std::array<std::size_t, 3> kCorner{2, 3, 0};
constexpr std::array<std::size_t, 3> kPatch{4, 3, 1};

void fill_patch(const Device& device, cl_mem image) {
  const std::array colour{7, 7, 7, 7};
  check(clEnqueueFillImage(device.queue, image, &colour, kCorner.data(), kPatch.data(),  // lent_rows
                           0, nullptr, nullptr));
}

template <bool kBug, cl_mem_flags kFlags>
void map_rows(Device& device) {
  static std::array<int, 128> values;
  cl_mem image = plane(device, kFlags, kFlags != 0 ? values.data() : nullptr);
  fill_patch(device, image);
  check(clFinish(device.queue));
  std::size_t pitch = 0;
  void* mapped = clEnqueueMapImage(device.queue, image, CL_FALSE, CL_MAP_READ,  // map_rows, map_lent_rows
                                   kCorner.data(), kPatch.data(), &pitch, nullptr, 0, {}, {}, {});
  if (!kBug) check(clFinish(device.queue));
  say(static_cast<volatile int*>(mapped)[2 * pitch / sizeof(int) + 1] == 7);  // map_rows, map_lent_rows
  check(clEnqueueUnmapMemObject(device.queue, image, mapped, 0, nullptr, nullptr));
}

/// The gaps between the rows stay the host's.
template <bool kBug>
void lent_rows(Device& device) {
  static std::array<int, 128> values;
  cl_mem image = plane(device, CL_MEM_USE_HOST_PTR, values.data());
  fill_patch(device, image);
  *static_cast<volatile int*>(&values[4 * 16 + (kBug ? 3 : 11)]) = 1;  // lent_rows
  say(true);
}

template <bool kBug>
void copied_rows(Device& device) {
  std::vector<int> values(128);
  start_read(device, device.buffer(4, {1, 2, 3, 4}), &values[5 * 16 + (kBug ? 4 : 8)], 16);
  plane(device, CL_MEM_COPY_HOST_PTR, values.data());
  say(clFinish(device.queue) == CL_SUCCESS);
}

struct alignas(4096) Neighbours {
  std::array<char, 32> before{"some text"};
  std::array<int, 4> result{};
  std::array<char, 32> after{};
  std::mutex mutex;
};

Neighbours* shared_page = nullptr;

/// All that a program may do beside a result that is still on its way.
void neighbours(Device& device) {
  const auto page = std::make_unique<Neighbours>();
  shared_page = page.get();
  cl_mem buffer = device.buffer(4, {1, 2, 3, 4});
  const auto start = [&] { start_read(device, buffer, page->result.data(), sizeof page->result); };
  std::array<int, 2> ends{};
  start();
  bool is_right = std::strlen(page->before.data()) == 9 && pipe(ends.data()) == 0;
  start();
  is_right &= write(ends[1], page->before.data(), 4) == 4 && read(ends[0], page->after.data(), 4) == 4;

  struct sigaction action{};
  action.sa_handler = [](int) {
    shared_page->after[8] = static_cast<char>(write(2, shared_page->after.data(), 0) + 1);
  };
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, nullptr);
  const itimerval soon{{}, {0, 30'000}};
  setitimer(ITIMER_REAL, &soon, nullptr);
  start();
  while (*static_cast<volatile char*>(&page->after[8]) == 0) {
    for (volatile int idle = 0; idle < 100'000;) idle = idle + 1;
  }

  page->mutex.lock();
  std::thread waiter([&] { const std::scoped_lock lock(page->mutex); });
  usleep(20'000);
  start();
  page->mutex.unlock();
  waiter.join();

  static const std::array<int, 4096> constants{1};
  check(clEnqueueWriteBuffer(device.queue, device.buffer(4096), CL_FALSE, 0, sizeof constants,
                             constants.data(), 0, nullptr, nullptr));
  start();
  if (fork() == 0) {
    page->result[0] = 9;
    _exit(0);
  }
  is_right &= wait(nullptr) > 0;

  auto* source =
      static_cast<char*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  check(clEnqueueWriteBuffer(device.queue, device.buffer(1024), CL_FALSE, 0, 4096, source, 0, nullptr,
                             nullptr));
  mprotect(source, 4096, PROT_READ);
  check(clFinish(device.queue));
  is_right &= write(ends[1], "a", 1) == 1 && read(ends[0], source, 1) < 0;
  check(clFinish(device.queue));
  say(is_right && page->result[3] == 4 && std::strcmp(page->after.data(), "some") == 0);
}

void callback(Device& device) {
  static std::mutex mutex;
  static std::atomic<int> seen = 0;
  static int value = 0;
  cl_event read = nullptr;
  {
    const std::scoped_lock lock(mutex);
    check(
        clEnqueueReadBuffer(device.queue, device.buffer(1, {5}), CL_FALSE, 0, 4, &value, 0, nullptr, &read));
    const auto take = [](cl_event, cl_int, void*) {
      const std::scoped_lock own(mutex);
      seen = value;
    };
    check(clSetEventCallback(read, CL_COMPLETE, take, nullptr) | clReleaseEvent(read));
  }
  while (seen == 0) usleep(100);
  say(value == 5);
}

class ScriptRunner {
 public:
  explicit ScriptRunner(Device& device)
      : context_(device.context),
        kernels_{kernel(device, "if (*at == -1) printf(\"\");"), kernel(device, "*at = 1;"),
                 kernel(device, "atomic_inc(at);")} {
    for (cl_mem& buffer : buffers_) buffer = device.buffer(script::kInts, std::vector(script::kInts, 0));
    for (int i = 0; i < script::kQueues; ++i)
      queues_.at(i) = another_queue(device, i < script::kFirstLooseQueue);
  }

  void run(const script::Step& step) {
    cl_event& event = events_.at(step.event);
    cl_int status = 0;
    if (step.releases()) release_held();
    if (step.operation == script::FinishesQueue) check(clFinish(queues_.at(step.queue)));
    if (step.operation == script::FinishesEvent && event != nullptr) check(clWaitForEvents(1, &event));
    if (step.operation == script::QueriesEvent && event != nullptr)
      check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    if (step.operation == script::HostReads) check(static_cast<cl_int>(host_[step.first] == -1));
    if (step.operation == script::HostWrites) host_[step.first] = ++fresh_;
    if (step.operation > script::Awaits) return;
    std::vector<cl_event> waits;
    for (int i = 0; i < script::kEvents; ++i) {
      if ((step.waits >> i & 1) != 0 && events_.at(i) != nullptr) waits.push_back(events_.at(i));
    }
    if (step.is_held != 0 && hold_ == nullptr) hold_ = clCreateUserEvent(context_, nullptr);
    if (step.is_held != 0) waits.push_back(hold_);
    cl_event old = event;
    check(enqueue(step, waits.size(), waits.empty() ? nullptr : waits.data(), &event));
    if (old != nullptr) check(clReleaseEvent(old));
  }

  void release_events() {
    release_held();
    for (cl_event event : events_) check(event != nullptr ? clReleaseEvent(event) : CL_SUCCESS);
  }

 private:
  void release_held() {
    if (hold_ != nullptr) check(clSetUserEventStatus(hold_, CL_COMPLETE) | clReleaseEvent(hold_));
    hold_ = nullptr;
  }

  static cl_kernel kernel(Device& device, const std::string& body) {
    return device.build(
        "kernel void k(global int* x, int2 a) { global int* at = x + a.x + a.y * get_global_id(0); " + body +
        " }");
  }

  cl_int enqueue(const script::Step& step, cl_uint count, const cl_event* waits, cl_event* made) {
    cl_command_queue queue = queues_.at(step.queue);
    const std::size_t items = step.count;
    const std::size_t at = step.first * sizeof(int);
    const std::size_t size = items * sizeof(int);
    cl_mem& buffer = buffers_.at(step.buffer);
    cl_mem source = buffers_.at(step.source);
    const int zero = 0;
    if (step.operation <= script::Adds) {
      cl_kernel chosen = kernels_.at(step.operation);
      const std::array place{step.first, step.stride};
      check(clSetKernelArg(chosen, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)) |
            clSetKernelArg(chosen, 1, sizeof place, place.data()));
      return clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &items, nullptr, count, waits, made);
    }
    if (step.operation == script::Marks) return clEnqueueMarkerWithWaitList(queue, count, waits, made);
    if (step.operation == script::Awaits) return clEnqueueBarrierWithWaitList(queue, count, waits, made);
    if (step.operation == script::Fills)
      return clEnqueueFillBuffer(queue, buffer, &zero, 4, at, size, count, waits, made);
    if (step.buffer == script::kHostBuffer)
      return clEnqueueReadBuffer(queue, source, step.is_blocking, at, size, host_ + step.first, count, waits,
                                 made);
    if (step.source == script::kHostBuffer)
      return clEnqueueWriteBuffer(queue, buffer, step.is_blocking, at, size, host_ + step.first, count, waits,
                                  made);
    return clEnqueueCopyBuffer(queue, source, buffer, at, at, size, count, waits, made);
  }

  cl_context context_;
  cl_event hold_ = nullptr;
  std::array<cl_kernel, 3> kernels_;
  std::array<cl_mem, script::kBuffers> buffers_{};
  std::array<cl_command_queue, script::kQueues> queues_{};
  std::array<cl_event, script::kEvents> events_{};
  int* host_ = static_cast<int*>(
      mmap(nullptr, script::kInts * sizeof(int), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int fresh_ = 1000000;
};

void run_script(Device& device) {
  ScriptRunner runner(device);
  for (script::Step step{}; script::read(step);) runner.run(step);
  runner.release_events();
}

}  // namespace

Scenarios order_scenarios() {
  return {{"stack", stack<false>},
          {"stack-bug", stack<true>},
          {"heap", heap<false>},
          {"heap-bug", heap<true>},
          {"refill", refill<false>},
          {"refill-bug", refill<true>},
          {"parts", parts<false>},
          {"parts-bug", parts<true>},
          {"late_queue", late_queue<false, 256>},
          {"late_queue-bug", late_queue<true, 256>},
          {"late_filled", late_queue<false, 1 << 17, true>},
          {"late_filled-bug", late_queue<true, 1 << 17, true>},
          {"late_large-bug", late_queue<true, 1 << 17>},
          {"group_copy", group_copy<false>},
          {"group_copy-bug", group_copy<true>},
          {"map", map<false>},
          {"map-bug", map<true>},
          {"lent", lent<false>},
          {"lent-bug", lent<true>},
          {"copied", copied<false>},
          {"copied-bug", copied<true>},
          {"map_rows", map_rows<false, 0>},
          {"map_rows-bug", map_rows<true, 0>},
          {"map_lent_rows", map_rows<false, CL_MEM_USE_HOST_PTR>},
          {"map_lent_rows-bug", map_rows<true, CL_MEM_USE_HOST_PTR>},
          {"lent_rows", lent_rows<false>},
          {"lent_rows-bug", lent_rows<true>},
          {"copied_rows", copied_rows<false>},
          {"copied_rows-bug", copied_rows<true>},
          {"neighbours", neighbours},
          {"callback", callback},
          {"script", run_script}};
}

}  // namespace host
