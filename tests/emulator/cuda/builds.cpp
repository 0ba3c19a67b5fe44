#include "tests/emulator/cuda/builds.hpp"

#include "tests/support/twins.hpp"

namespace kernscope::test {

std::vector<int> clean_output(const std::string& source, const std::string& range,
                              const std::string& arguments) {
  const KernelRun optimised = run_kernel(source, range, arguments, kCuda);
  EXPECT_EQ(optimised.text(), "");
  const auto output = optimised.values<int>("out");
  const KernelRun debug = run_kernel(source, range, arguments, kCudaDebug);
  EXPECT_EQ(debug.text(), "") << "with -G";
  EXPECT_EQ(debug.values<int>("out"), output) << "with -G";
  if (has_cuda_device()) {
    const KernelRun gpu = run_kernel(source, range, arguments, {.backend = "cuda", .file_name = "kernel.cu"});
    EXPECT_EQ(gpu.values<int>("out"), output) << "on the GPU";
  }
  return output;
}

KernelRun expect_cuda_twins(const std::string& source, const std::string& range,
                            const std::string& arguments) {
  {
    SCOPED_TRACE("with -G");
    expect_twins(source, range, arguments, kCudaDebug);
  }
  return expect_twins(source, range, arguments, kCuda);
}

std::vector<int> tabulate(int count, const std::function<int(int)>& value) {
  std::vector<int> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(value(i));
  return values;
}

}  // namespace kernscope::test
