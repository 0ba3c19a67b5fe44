#include "tests/emulator/compiler/frontend/ptx/builds.hpp"

#include "tests/support/twins.hpp"

namespace kernscope::core::test {

std::vector<int> clean_output(const std::string& source, const std::string& range,
                              const std::string& arguments) {
  const KernelRun usual = run_kernel(source, range, arguments, kCuda);
  EXPECT_EQ(usual.text(), "");
  const auto output = usual.values<int>("out");
  for (const RunSettings& settings : {kCudaOptimised, kCudaDebug}) {
    const KernelRun other = run_kernel(source, range, arguments, settings);
    EXPECT_EQ(other.text(), "") << "with " << settings.options;
    EXPECT_EQ(other.values<int>("out"), output) << "with " << settings.options;
  }
  if (has_cuda_device()) {
    const KernelRun gpu = run_kernel(source, range, arguments, {.backend = "cuda", .file_name = "kernel.cu"});
    EXPECT_EQ(gpu.values<int>("out"), output) << "on the GPU";
  }
  return output;
}

KernelRun expect_cuda_twins(const std::string& source, const std::string& range,
                            const std::string& arguments) {
  for (const RunSettings& settings : {kCudaOptimised, kCudaDebug}) {
    SCOPED_TRACE("with " + settings.options);
    expect_twins(source, range, arguments, settings);
  }
  return expect_twins(source, range, arguments, kCuda);
}

std::vector<int> tabulate(int count, const std::function<int(int)>& value) {
  std::vector<int> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(value(i));
  return values;
}

}  // namespace kernscope::core::test
