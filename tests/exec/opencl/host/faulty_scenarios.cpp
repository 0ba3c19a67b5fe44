#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "tests/exec/opencl/host/host.hpp"

namespace host {
namespace {

constexpr const char* kRamp = "kernel void ramp(global int* out) {\n  out[get_global_id(0)] = 1;\n}";

/// The second and the third launch are too large.
void overflow(Device& device) {
  cl_mem out = device.buffer(8);
  cl_kernel ramp = device.build(kRamp);
  for (const std::size_t size : {8, 10, 10}) check(device.launch(ramp, size, {out}));
  check(device.launch(device.build("kernel void idle() {}"), 1, {}));
}

void crash(Device& device) {
  overflow(device);
  std::raise(SIGKILL);
}

/// Only the child's last launch is too large.
void forked(Device& device) {
  constexpr std::size_t kCount = 1 << 20;
  cl_mem out = device.buffer(kCount);
  cl_kernel ramp = device.build(kRamp);
  for (int i = 0; i < 3; ++i) check(device.launch(ramp, kCount, {out}));
  const pid_t child = ::fork();
  for (std::size_t i = 0; child == 0 && i < 4; ++i) check(device.launch(ramp, kCount + 64 * (i / 3), {out}));
  if (child != 0) ::waitpid(child, nullptr, 0);
}

/// Needs "scale.h" in the folder "my headers".
void half_written(Device& device) {
  cl_kernel scale = device.build(
      "#include <scale.h>\nkernel void scale(global int* in, global int* out) {\n"
      "  out[get_global_id(0)] = in[get_global_id(0)] * SCALE;\n}",
      "-I \"my headers\"");
  check(device.launch(scale, 4, {device.buffer(4, {1, 2}), device.buffer(4)}));
}

void part_overflow(Device& device) {
  const cl_buffer_region region{128, 16};
  cl_mem part =
      device.own(clCreateSubBuffer(device.buffer(64), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  check(device.launch(device.build(kRamp), 5, {part}));
}

/// Only the first launch is given two objects over the same bytes and writes one.
void aliased_parts(Device& device) {
  cl_mem whole = device.buffer(64, std::vector<int>(64));
  const auto part_at = [&](std::size_t origin) {
    const cl_buffer_region region{origin, 128};
    return device.own(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  };
  const char* body = "(global int* to, global int* from, global int* more) { *to = from[1] + more[1]; }";
  cl_mem first = part_at(0);
  check(device.launch(device.build(std::string("kernel void tangled") + body), 1, {first, whole, first}));
  check(device.launch(device.build(std::string("kernel void apart") + body), 1,
                      {part_at(128), first, part_at(0)}));
}

void small_print(Device& device) {
  cl_mem out = device.buffer(64);
  const auto map = [&](std::size_t offset) {
    return clEnqueueMapBuffer(device.queue, out, CL_TRUE, CL_MAP_WRITE, offset, 8, 0, nullptr, nullptr,
                              nullptr);
  };
  for (void* pointer : {map(0), map(8), map(12)})
    check(clEnqueueUnmapMemObject(device.queue, out, pointer, 0, nullptr, nullptr));
  const std::array<std::size_t, 3> start{};
  const std::array<std::size_t, 3> far{0, 8, 0};
  const std::array<std::size_t, 3> size{4, 2, 1};
  std::printf("%d %d\n",
              clEnqueueCopyBufferRect(device.queue, out, out, start.data(), far.data(), size.data(), 8, 0, 16,
                                      0, 0, nullptr, nullptr),
              clGetPipeInfo(out, CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr));
}

void bad_calls(Device& device) {
  cl_kernel ramp = device.build(kRamp);
  cl_mem out = device.buffer(8);
  const char letter = 0;
  std::printf("%d", device.launch(ramp, 8, {}));
  std::printf(" %d", clSetKernelArg(ramp, 0, 1, &letter));
  std::printf(" %d", device.launch(ramp, 8, {out}, 3));
  std::printf(" %d", clEnqueueCopyBuffer(device.queue, out, out, 0, 4, 8, 0, nullptr, nullptr));
  for (std::size_t offset = 32; offset < 35; ++offset)
    std::printf(" %d",
                clEnqueueWriteBuffer(device.queue, out, CL_TRUE, offset, 1, &letter, 0, nullptr, nullptr));
  std::printf("\n");
}

void unsupported(Device& device) { std::printf("%p\n", clSVMAlloc(device.context, 0, 16, 0)); }

void recursion(Device& device) {
  cl_kernel kernel =
      device.build("int f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int* x) { *x = f(*x); }");
  std::printf("%d\n", device.launch(kernel, 1, {device.buffer(1, {3})}));
}

void mapped(Device& device) {
  cl_mem out = device.buffer(8);
  cl_kernel ramp = device.build(kRamp);
  void* pointer =
      clEnqueueMapBuffer(device.queue, out, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, nullptr);
  check(device.launch(ramp, 8, {out}));
  check(clEnqueueUnmapMemObject(device.queue, out, pointer, 0, nullptr, nullptr));
  check(device.launch(ramp, 8, {out}));
}

/// The host leaves out elements 3, 4 and 7, and stores zeros in the others.
void half_mapped(Device& device) {
  cl_mem data = device.buffer(8);
  auto* mapped = static_cast<int*>(
      clEnqueueMapBuffer(device.queue, data, CL_TRUE, CL_MAP_WRITE, 0, 32, 0, nullptr, nullptr, nullptr));
  for (const int i : {0, 1, 2, 5, 6}) mapped[i] = 0;
  check(clEnqueueUnmapMemObject(device.queue, data, mapped, 0, nullptr, nullptr));
  check(device.launch(device.build("kernel void k(global int* x) { x[get_global_id(0)] += 1; }"), 8, {data}));
  device.print(data, 8);
}

void released(Device& device) {
  cl_kernel ramp = device.build(kRamp);
  cl_mem out = clCreateBuffer(device.context, 0, 32, nullptr, nullptr);
  check(device.launch(ramp, 8, {out}));
  check(clReleaseMemObject(out));
  std::printf("%d", device.launch(ramp, 8, {}));
  std::printf(" %d\n", clReleaseMemObject(out));
}

void leak(Device& device) {
  for (int i = 0; i < 3; ++i) clCreateBuffer(device.context, 0, 32, nullptr, nullptr);
}

void large_group(Device& device) {
  std::size_t most = 0;
  check(clGetDeviceInfo(device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most, &most, nullptr));
  std::printf("%zu %d\n", most, device.launch(device.build(kRamp), 512, {device.buffer(512)}, 512));
}

void endless(Device& device) {
  cl_kernel wait = device.build("kernel void spin(volatile global uint* x) { while (*x != 1) *x += 2; }");
  std::printf("%d\n", device.launch(wait, 1, {device.buffer(1, {0})}));
}

/// From the second launch on, the result depends on the platform's compiler.
void differing(Device& device) {
  cl_mem out = device.buffer(8);
  check(device.launch(device.build(kRamp), 8, {out}));
  cl_kernel version = device.build("kernel void version(global int* x) { *x += __clang_major__ == 22; }");
  for (int i = 0; i < 2; ++i) check(device.launch(version, 1, {out}));
}

void pointers(Device& device) {
  const std::vector buffers{device.buffer(2), device.buffer(1, {5})};
  cl_kernel keep = device.build("kernel void keep(global ulong* link, global int* x) { *link = (ulong)x; }");
  for (int i = 0; i < 2; ++i) check(device.launch(keep, 1, buffers));
}

void wrong_names(Device& device) {
  cl_program program = device.program(kRamp);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  for (const char* name : {"first_mistake", "second_mistake"}) clCreateKernel(program, name, nullptr);
}

void lacking(Device& device) { clSVMAlloc(device.context, CL_MEM_READ_WRITE, 4, 0); }

void aborted(Device& device) {
  check(device.launch(device.build(kRamp), 8, {device.buffer(8)}));
  std::abort();
}

}  // namespace

Scenarios faulty_scenarios() {
  return {{"overflow", overflow},
          {"crash", crash},
          {"forked", forked},
          {"half_written", half_written},
          {"part_overflow", part_overflow},
          {"aliased_parts", aliased_parts},
          {"small_print", small_print},
          {"bad_calls", bad_calls},
          {"unsupported", unsupported},
          {"recursion", recursion},
          {"mapped", mapped},
          {"half-mapped", half_mapped},
          {"released", released},
          {"leak", leak},
          {"large_group", large_group},
          {"endless", endless},
          {"differing", differing},
          {"pointers", pointers},
          {"wrong_names", wrong_names},
          {"lacking", lacking},
          {"aborted", aborted}};
}

}  // namespace host
