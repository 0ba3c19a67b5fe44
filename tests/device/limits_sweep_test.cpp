// Seeded random launches, judged by `limits` and then given straight to the driver.

#include <fmt/format.h>

#include <random>

#include "device/cuda/devices.hpp"
#include "device/cuda/driver.hpp"
#include "device/opencl/devices.hpp"
#include "library/session/run/plan_limits.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/launch_file/launch_file.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

namespace cl = device::opencl;
namespace cu = device::cuda;

constexpr int kLaunches = 1500;

/// `heavy` keeps many values alive, so that its registers limit its groups.
constexpr const char* kHeavyBody = R"({
  double v[60];
  _Pragma("unroll") for (int i = 0; i < 60; ++i) v[i] = ((volatile GLOBAL double*)out)[i];
  _Pragma("unroll") for (int i = 0; i < 60; ++i) ((volatile GLOBAL double*)out)[i] = v[59 - i];
})";

struct Attempt {
  std::string kernel;
  Geometry geometry;
  std::uint64_t dynamic_bytes = 0;
  std::set<std::string> broken;  ///< The subjects that `limits` objects to.
};

class Sweep {
 public:
  Sweep(const std::vector<std::string>& kernels, const DeviceLimits& limits, Api api) {
    for (int i = 0; i < kLaunches; ++i) {
      Attempt attempt{pick(kernels), {.rank = pick<unsigned>({1, 1, 2, 3}), .local = Size3{1, 1, 1}}};
      const std::uint64_t most = limits.max_group_size;
      for (unsigned axis = 0; axis < attempt.geometry.rank; ++axis) {
        const std::uint64_t edge = limits.max_local_size[axis];
        const std::uint64_t size =
            random_() % 3 == 0
                ? pick<std::uint64_t>({0, 64, 65, 256, 257, most / 2, most, most + 1, edge, edge + 1})
                : pick<std::uint64_t>({1, 2, 4, 4, 7, 8, 8});
        const std::uint64_t groups = api == Api::Cuda && axis == 1 && random_() % 8 == 0
                                         ? pick<std::uint64_t>({65535, 65536})
                                         : pick<std::uint64_t>({1, 1, 1, 2, 2, 2, 3, 0});
        (*attempt.geometry.local)[axis] = size;
        attempt.geometry.global[axis] = size * groups + (api == Api::OpenCL && random_() % 12 == 0 ? 1 : 0);
      }
      const std::uint64_t room = limits.local_bytes;
      attempt.dynamic_bytes =
          random_() % 4 != 0
              ? 16
              : pick<std::uint64_t>({room - 4160, room - 4096, room - 4032, room - 64, room, room + 64});
      attempts.push_back(attempt);
    }
  }

  void judge(const std::string& source_file, Scratch& scratch, const std::string& device) {
    const bool is_cuda = device.starts_with("cuda");
    std::string text =
        fmt::format("source = '{}'\nbuffers.out = {{ type = 'double', shape = 64 }}\n", source_file);
    for (const Attempt& attempt : attempts) {
      const auto list = [&](const Size3& size) {
        return fmt::format("[{}]", fmt::join(size.begin(), size.begin() + attempt.geometry.rank, ","));
      };
      text += fmt::format("[[launch]]\nkernel = '{}'\nglobal = {}\nlocal = {}\n", attempt.kernel,
                          list(attempt.geometry.global), list(*attempt.geometry.local));
      text += is_cuda ? fmt::format("shared = {}\nargs = ['out']\n", attempt.dynamic_bytes)
                      : fmt::format("args = ['out', {{ local = {} }}]\n", attempt.dynamic_bytes);
    }
    Report report;
    check_plan_limits(read_launch_file(scratch.write("sweep.toml", text)), {device}, {}, report);
    for (const LaunchLimits& limits : report.limits) {
      for (const LimitCheck& check : limits.checks) {
        if (!check.fault.empty()) attempts.at(limits.index).broken.insert(check.subject);
      }
    }
  }

  /// What fits must launch. What does not must be refused, unless all that it breaks is among `lax`.
  void expect_agreement(const Attempt& attempt, bool launched, const std::set<std::string>& lax) {
    const std::string broken = fmt::format("{}", fmt::join(attempt.broken, " + "));
    const std::string objection = launched ? "launched in spite of " + broken : "refused by both";
    ++tally_[attempt.broken.empty() ? "fits" : objection];
    const bool may_launch = std::ranges::includes(lax, attempt.broken);
    EXPECT_TRUE(launched ? may_launch : !attempt.broken.empty())
        << fmt::format("{}: global {}, local {}, {} bytes, broken: {}", attempt.kernel,
                       format_size(attempt.geometry.global, 3), format_size(*attempt.geometry.local, 3),
                       attempt.dynamic_bytes, broken);
  }

  void finish() {
    for (const auto& [outcome, count] : tally_) fmt::print("{:5} {}\n", count, outcome);
    EXPECT_GT(tally_["fits"], kLaunches / 10);
    EXPECT_GT(tally_["refused by both"], kLaunches / 10);
  }

  std::vector<Attempt> attempts;

 private:
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::map<std::string, int> tally_;
};

TEST(LimitsSweep, AgreesWithTheOpenclDriver) {
  SKIP_WITHOUT_OPENCL();
  // Otherwise PoCL compiles again for each local size.
  ::setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
  const std::string source = fmt::format(R"(#define GLOBAL global
    #define PARAMETERS (global double* out, local int* dynamic)
    kernel void plain PARAMETERS {{ *dynamic = 1; barrier(CLK_LOCAL_MEM_FENCE); *out = *dynamic; }}
    kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed PARAMETERS {{ *out = 1; }}
    kernel void tiled PARAMETERS {{ volatile local int tile[1024]; tile[get_local_id(0) % 1024] = 1; *out = tile[1]; }}
    kernel void heavy PARAMETERS {})",
                                         kHeavyBody);
  Scratch scratch;
  const cl::Device device = cl::find_devices().front();
  const bool is_pocl = device.info.description.find("Portable") != std::string::npos;
  Sweep sweep({"plain", "plain", "fixed", "tiled", "heavy"}, device.info.limits, Api::OpenCL);
  sweep.judge(scratch.write("k.cl", source), scratch, "opencl");

  const cl::Context context(cl::create("context", clCreateContext, nullptr, 1, &device.id, nullptr, nullptr));
  const cl::Queue queue(cl::create("queue", clCreateCommandQueue, context.get(), device.id, 0));
  const cl::Memory out(cl::create("buffer", clCreateBuffer, context.get(), CL_MEM_READ_WRITE, 512, nullptr));
  const char* text = source.c_str();
  const cl::Program program(
      cl::create("program", clCreateProgramWithSource, context.get(), 1, &text, nullptr));
  cl::check(clBuildProgram(program.get(), 1, &device.id, "", nullptr, nullptr), "building");
  const auto room = cl::query<cl_ulong>(clGetDeviceInfo, device.id, CL_DEVICE_LOCAL_MEM_SIZE);
  for (const Attempt& attempt : sweep.attempts) {
    const cl::Kernel kernel(cl::create("kernel", clCreateKernel, program.get(), attempt.kernel.c_str()));
    cl_mem memory = out.get();
    cl::check(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<const void*>(&memory)),
              "an argument");
    cl::check(clSetKernelArg(kernel.get(), 1, attempt.dynamic_bytes, nullptr), "an argument");
    // PoCL does not enforce its local memory size, and overruns its own arena instead.
    const bool overflows = cl::query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), device.id,
                                               CL_KERNEL_LOCAL_MEM_SIZE) > room;
    EXPECT_EQ(attempt.broken.contains("local memory"), overflows)
        << attempt.kernel << " " << attempt.dynamic_bytes;
    if (is_pocl && overflows) continue;
    const Geometry& geometry = attempt.geometry;
    // Sizes of zero make PoCL abort, and NVIDIA's driver divide by zero.
    if (volume(geometry.global) == 0 || volume(*geometry.local) == 0) {
      EXPECT_THAT(attempt.broken, Contains(testing::AnyOf("work-items in all", "work-items in a group")));
      continue;
    }
    const bool launched =
        clEnqueueNDRangeKernel(queue.get(), kernel.get(), geometry.rank, nullptr, geometry.global.data(),
                               geometry.local->data(), 0, nullptr, nullptr) == CL_SUCCESS &&
        clFinish(queue.get()) == CL_SUCCESS;
    sweep.expect_agreement(
        attempt, launched,
        is_pocl ? std::set<std::string>() : std::set<std::string>{"this kernel's maximum"});
  }
  sweep.finish();
}

TEST(LimitsSweep, AgreesWithTheCudaDriver) {
  SKIP_WITHOUT_CUDA_DEVICE();
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  const std::string file = scratch.write("k.cu", fmt::format(R"(#define GLOBAL
    #define KERNEL extern "C" __global__ void
    KERNEL plain(double* out) {{ *out = 1; }}
    KERNEL __launch_bounds__(256) bounded(double* out) {{ *out = 1; }}
    KERNEL tiled(double* out) {{ __shared__ volatile int tile[1024]; tile[threadIdx.x] = 1; *out = tile[1]; }}
    KERNEL heavy(double* out) {})",
                                                             kHeavyBody));
  const cu::Device device = cu::find_devices().front();
  Sweep sweep({"plain", "bounded", "tiled", "heavy"}, device.info.limits, Api::Cuda);
  sweep.judge(file, scratch, "cuda");

  const cu::Driver& driver = cu::driver();
  cu::Handle context = nullptr;
  cu::Handle module = nullptr;
  cu::Address out = 0;
  driver.retain_context(&context, device.id);
  driver.set_context(context);
  driver.load_module(&module, cuda::load_program(read_source(file, "", "")).text.c_str(), 0, nullptr,
                     nullptr);
  driver.allocate(&out, 512);
  void* parameter = &out;
  for (const Attempt& attempt : sweep.attempts) {
    cu::Handle function = nullptr;
    driver.get_function(&function, module, attempt.kernel.c_str());
    const Size3& block = *attempt.geometry.local;
    const auto grid = [&](int axis) {
      return attempt.geometry.global[axis] / std::max<std::uint64_t>(block[axis], 1);
    };
    const bool launched =
        driver.set_function_attribute.attempt(function, cu::FunctionAttribute::MaxDynamicSharedBytes,
                                              static_cast<int>(attempt.dynamic_bytes)) == 0 &&
        driver.launch.attempt(function, grid(0), grid(1), grid(2), block[0], block[1], block[2],
                              attempt.dynamic_bytes, nullptr, &parameter, nullptr) == 0;
    driver.synchronize();
    sweep.expect_agreement(attempt, launched, {});
  }
  sweep.finish();
}

}  // namespace
}  // namespace kernscope::core::test
