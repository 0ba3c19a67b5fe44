#include "tests/bench/small_launch.hpp"

#include <array>
#include <memory>

#include "device/opencl/api.hpp"
#include "kernscope/v1/kernel.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::test {
namespace {

constexpr const char* kSource = R"(kernel void saxpy(global float* y, global const float* x, float a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
})";
constexpr std::size_t kItems = 256;
constexpr std::size_t kGroupSize = 64;

/// Runs once first, which compiles.
std::function<double()> timer_of(int batch, const std::function<void()>& launch,
                                 const std::function<void()>& wait) {
  std::function<double()> timer = [=] {
    const Stopwatch clock;
    for (int done = 1; done <= 1000; ++done) {
      launch();
      if (done % batch == 0) wait();
    }
    return clock.seconds();
  };
  timer();
  return timer;
}

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

}  // namespace

std::function<double()> library_launches(const std::string& backend, int batch) {
  const v1::Backend opened(backend);
  const v1::Kernel saxpy = opened.build_text(kSource)["saxpy"].global(kItems).local(kGroupSize);
  const auto x = v1::zeros<float>(kItems, opened);
  const auto y = v1::zeros_like(x);
  return timer_of(batch, [=] { saxpy(y, x, 2.5F); }, [=] { opened.wait(); });
}

// The driver's objects live until the process ends.
std::function<double()> driver_launches(int batch) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = kSource;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "saxpy", nullptr);
  std::array<float, kItems> zeros{};
  std::array<cl_mem, 2> buffers{};
  for (cl_mem& buffer : buffers)
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros.data(), nullptr);
  const auto launch = [=] {
    const float a = 2.5F;
    for (cl_uint i = 0; i < buffers.size(); ++i)
      check(clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<const void*>(&buffers.at(i))));
    check(clSetKernelArg(kernel, 2, sizeof a, &a));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, &kGroupSize, 0, nullptr, nullptr));
  };
  return timer_of(batch, launch, [=] { check(clFinish(queue)); });
}

}  // namespace kernscope::core::test
