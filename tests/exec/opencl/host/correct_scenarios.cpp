// Each prints the same on every platform.

#include <array>
#include <atomic>
#include <cfenv>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <thread>

#include "tests/exec/opencl/host/host.hpp"

namespace host {
namespace {

using Triple = std::array<std::size_t, 3>;

constexpr const char* kTwice = "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }";

void three_launches(Device& device) {
  cl_mem x = device.buffer(4, {1, 2, 3, 4});
  cl_kernel twice = device.build(kTwice);
  check(device.launch(twice, 4, {x}));
  check(
      device.launch(device.build(R"(kernel void show(global int* x) { printf("x is %d\n", *x); })"), 1, {x}));
  check(clFinish(device.queue));
  check(device.launch(twice, 4, {x}));
  device.print(x, 4);
}

void rounding_up(Device& device) {
  cl_kernel add = device.build("kernel void k(global int* x) { x[0] = (float)x[0] + x[1]; }");
  cl_mem x = device.buffer(2, {1 << 24, 1});
  std::fesetround(FE_UPWARD);
  check(device.launch(add, 1, {x}));
  device.print(x, 1);
  std::printf("%s\n", std::fegetround() == FE_UPWARD ? "kept" : "lost");
}

/// Seeded commands on a buffer, on one in lent memory and on a part of each.
void random_commands(Device& device) {
  constexpr std::size_t kCount = 512;
  constexpr std::size_t kPart = kCount / 2;
  alignas(4096) static std::array<int, kCount> lent;
  std::vector<cl_mem> buffers{
      device.buffer(kCount, std::vector<int>(kCount)),
      device.own(clCreateBuffer(device.context, CL_MEM_USE_HOST_PTR, sizeof lent, lent.data(), nullptr))};
  const cl_buffer_region half{kPart * 4, kPart * 4};
  for (std::size_t i = 0; i < 2; ++i)
    buffers.push_back(
        device.own(clCreateSubBuffer(buffers[i], 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr)));
  cl_kernel mix = device.build(
      "kernel void scramble(global uint* x) { size_t i = get_global_id(0); x[i] = x[i] * 3 + i; }");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): both platforms are to do the same.
  for (int step = 0; step < 300; ++step) {
    const std::size_t command = random() % 6;
    // PoCL crashes on rectangles in sub-buffers.
    const std::size_t which = random() % (command == 2 || command == 3 ? 2 : 4);
    cl_mem to = buffers[which];
    cl_mem from = buffers[which ^ 1];
    const std::size_t offset = 4 * (random() % 128);
    const std::size_t size = 4 * (1 + random() % 128);
    const Triple origin{4 * (random() % 4), random() % 4, random() % 2};
    const Triple other{4 * (random() % 4), random() % 4, random() % 2};
    const Triple region{4 * (1 + random() % 4), 1 + random() % 4, 1 + random() % 2};
    std::vector<int> values(kPart);
    std::iota(values.begin(), values.end(), step * 1000);
    cl_command_queue queue = device.queue;
    switch (command) {
      case 0: check(clEnqueueFillBuffer(queue, to, &step, 4, offset, size, 0, nullptr, nullptr)); break;
      case 1:
        check(clEnqueueCopyBuffer(queue, from, to, origin[0], offset, size, 0, nullptr, nullptr));
        break;
      case 2:
        check(clEnqueueCopyBufferRect(queue, from, to, other.data(), origin.data(), region.data(), 32, 256,
                                      40, 320, 0, nullptr, nullptr));
        break;
      case 3:
        check(clEnqueueWriteBufferRect(queue, to, CL_TRUE, origin.data(), other.data(), region.data(), 32,
                                       256, 40, 320, values.data(), 0, nullptr, nullptr));
        break;
      case 4: check(device.launch(mix, kPart, {to})); break;
      default:
        void* mapped =
            clEnqueueMapBuffer(queue, to, CL_TRUE, CL_MAP_WRITE, offset, size, 0, nullptr, nullptr, nullptr);
        std::memcpy(mapped, values.data(), size);
        check(clEnqueueUnmapMemObject(queue, to, mapped, 0, nullptr, nullptr));
    }
    check(clFinish(queue));
    if (step % 10 == 9) device.print(buffers[step / 10 % 2], kCount);
  }
}

void images(Device& device) {
  const cl_image_format format{CL_BGRA, CL_UNORM_INT8};
  const cl_image_desc padded{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 3, .image_height = 2, .image_row_pitch = 16};
  const cl_image_desc plain{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 3, .image_height = 2};
  cl_mem image = device.own(clCreateImage(device.context, 0, &format, &plain, nullptr, nullptr));
  const std::array<cl_uint, 8> rows{0x10, 0x20, 0x30, 0xee, 0x40, 0x50, 0x60, 0xee};
  const Triple whole{3, 2, 1};
  check(clEnqueueWriteImage(device.queue, image, CL_TRUE, Triple{}.data(), whole.data(),
                            padded.image_row_pitch, 0, rows.data(), 0, nullptr, nullptr));
  const std::array<float, 4> green{0, 1, 0, 0};
  check(clEnqueueFillImage(device.queue, image, green.data(), Triple{2, 1, 0}.data(), Triple{1, 1, 1}.data(),
                           0, nullptr, nullptr));
  cl_mem out = device.buffer(6);
  check(clEnqueueCopyImageToBuffer(device.queue, image, out, Triple{}.data(), whole.data(), 0, 0, nullptr,
                                   nullptr));
  device.print(out, 6);

  const std::array<cl_sampler_properties, 5> settings{
      CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP_TO_EDGE, 0};
  cl_sampler sampler = clCreateSamplerWithProperties(device.context, settings.data(), nullptr);
  cl_kernel blue = device.build(
      "kernel void blue(global int* out, read_only image2d_t in, sampler_t s) {\n"
      "  int i = get_global_id(0); out[i] = rint(255 * read_imagef(in, s, (int2)(i - 1, 0)).z); }");
  check(clSetKernelArg(blue, 2, sizeof(cl_sampler), static_cast<const void*>(&sampler)));
  check(device.launch(blue, 6, {out, image}));
  device.print(out, 6);
  check(clReleaseSampler(sampler));
}

void linking(Device& device) {
  cl_program header = device.program("int add(int);");
  const std::array parts{device.program("#include \"add.h\"\nkernel void k(global int* x) { *x = add(*x); }"),
                         device.program("int add(int x) { return x + STEP; }")};
  const char* name = "add.h";
  check(clCompileProgram(parts[0], 0, nullptr, "", 1, &header, &name, nullptr, nullptr));
  check(clCompileProgram(parts[1], 0, nullptr, "-D STEP=5", 0, nullptr, nullptr, nullptr, nullptr));
  const std::array header_last{parts[1], parts[0]};
  cl_program linked =
      clLinkProgram(device.context, 0, nullptr, "", 2, header_last.data(), nullptr, nullptr, nullptr);
  std::size_t size = 0;
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  check(clReleaseProgram(linked));
  cl_program loaded =
      clCreateProgramWithBinary(device.context, 1, &device.id, &size, &bytes, nullptr, nullptr);
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  cl_mem x = device.buffer(1, {2});
  check(device.launch(device.kernel(loaded), 1, {x}));
  device.print(x, 1);
  check(clReleaseProgram(loaded));
}

void type_names(Device& device) {
  cl_kernel kernel = device.build(
      "typedef unsigned count;\n"
      "kernel void k(global unsigned char* a, unsigned short b, unsigned c, global long unsigned* d, count "
      "e) {}",
      "-cl-kernel-arg-info");
  for (cl_uint i = 0; i < 5; ++i) {
    std::array<char, 64> name{};
    check(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, name.size(), name.data(), nullptr));
    std::printf("%s ", name.data());
  }
  check(device.launch(device.build(kTwice), 1, {device.buffer(1, {1})}));
  // PoCL crashes if the program exits while it compiles the launch.
  check(clFinish(device.queue));
}

void events(Device& device) {
  const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_command_queue other =
      clCreateCommandQueueWithProperties(device.context, device.id, properties.data(), nullptr);
  cl_event gate = clCreateUserEvent(device.context, nullptr);
  cl_mem x = device.buffer(1, {1});
  const int value = 21;
  cl_event filled = nullptr;
  check(clEnqueueFillBuffer(other, x, &value, 4, 0, 4, 1, &gate, &filled));
  check(clEnqueueBarrierWithWaitList(device.queue, 1, &filled, nullptr));
  check(device.launch(device.build(kTwice), 1, {x}));
  static std::atomic<bool> was_called = false;
  check(clSetEventCallback(filled, CL_COMPLETE, [](cl_event, cl_int, void*) { was_called = true; }, nullptr));
  std::printf("%s\n", was_called ? "early" : "held");
  std::thread opener([gate] { check(clSetUserEventStatus(gate, CL_COMPLETE)); });
  device.print(x, 1);
  opener.join();
  while (!was_called) std::this_thread::yield();
  cl_ulong queued = 0;
  cl_ulong ended = 0;
  check(clGetEventProfilingInfo(filled, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, nullptr));
  check(clGetEventProfilingInfo(filled, CL_PROFILING_COMMAND_END, sizeof ended, &ended, nullptr));
  std::printf("%s\n", queued < ended ? "timed" : "untimed");
  check(clReleaseEvent(gate) | clReleaseEvent(filled) | clReleaseCommandQueue(other));
}

void threads(Device& device) {
  std::vector<cl_mem> buffers;
  std::vector<std::thread> workers;
  for (int i = 0; i < 4; ++i) {
    cl_mem x = buffers.emplace_back(device.buffer(1, {i}));
    workers.emplace_back([&device, x, kernel = device.build("kernel void k(global int* x) { ++*x; }")] {
      for (int repeat = 0; repeat < 100; ++repeat) check(device.launch(kernel, 1, {x}));
    });
  }
  for (std::thread& worker : workers) worker.join();
  for (cl_mem x : buffers) device.print(x, 1);
}

}  // namespace

Scenarios correct_scenarios() {
  return {{"three_launches", three_launches},
          {"random_commands", random_commands},
          {"rounding_up", rounding_up},
          {"images", images},
          {"linking", linking},
          {"type_names", type_names},
          {"events", events},
          {"threads", threads}};
}

}  // namespace host
