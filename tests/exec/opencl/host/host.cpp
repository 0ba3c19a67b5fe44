#include "tests/exec/opencl/host/host.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace host {

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::printf("status %d\n", status);
  std::exit(9);
}

Device::Device() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr));
  context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueueWithProperties(context, id, nullptr, nullptr);
}

Device::~Device() {
  check(clFinish(queue));
  for (; !releases.empty(); releases.pop_back()) releases.back()();
  check(clReleaseCommandQueue(queue));
  check(clReleaseContext(context));
}

cl_program Device::program(const std::string& source) {
  const char* text = source.c_str();
  cl_program made = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  releases.emplace_back([made] { check(clReleaseProgram(made)); });
  return made;
}

cl_kernel Device::kernel(cl_program built) {
  cl_kernel made = nullptr;
  check(clCreateKernelsInProgram(built, 1, &made, nullptr));
  releases.emplace_back([made] { check(clReleaseKernel(made)); });
  return made;
}

cl_kernel Device::build(const std::string& source, const char* options) {
  cl_program made = program(source);
  check(clBuildProgram(made, 0, nullptr, options, nullptr, nullptr));
  return kernel(made);
}

cl_mem Device::own(cl_mem memory) {
  releases.emplace_back([memory] { check(clReleaseMemObject(memory)); });
  return memory;
}

cl_mem Device::buffer(std::size_t count, std::vector<int> values) {
  cl_mem made = own(clCreateBuffer(context, 0, count * sizeof(int), nullptr, nullptr));
  if (!values.empty())
    check(clEnqueueWriteBuffer(queue, made, CL_TRUE, 0, values.size() * sizeof(int), values.data(), 0,
                               nullptr, nullptr));
  return made;
}

cl_int Device::launch(cl_kernel kernel, std::size_t size, const std::vector<cl_mem>& buffers,
                      std::size_t local) const {
  for (cl_uint i = 0; i < buffers.size(); ++i)
    check(clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<const void*>(&buffers[i])));
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, local != 0 ? &local : nullptr, 0, nullptr,
                                nullptr);
}

void Device::print(cl_mem buffer, std::size_t count) const {
  std::vector<int> values(count);
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), values.data(), 0, nullptr,
                            nullptr));
  for (const int& value : values) std::printf("%d%c", value, &value == &values.back() ? '\n' : ' ');
}

}  // namespace host

int main(int argc, char** argv) {
  host::Scenarios scenarios = host::correct_scenarios();
  scenarios.merge(host::faulty_scenarios());
  scenarios.merge(host::order_scenarios());
  if (argc != 2 || !scenarios.contains(argv[1])) return 8;
  // As in many programs, it is released after main has ended.
  static std::unique_ptr<host::Device> device;
  device = std::make_unique<host::Device>();
  scenarios[argv[1]](*device);
  // PoCL crashes if it is still compiling a launch when its own statics are destroyed.
  host::check(clFinish(device->queue));
}
