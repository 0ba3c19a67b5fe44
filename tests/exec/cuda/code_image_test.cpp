#include "model/languages/cuda/code_image.hpp"
#include "model/support/files.hpp"
#include "tests/exec/cuda/nvcc.hpp"

namespace kernscope::core::test {
namespace {

class CodeImage : public Nvcc {
 protected:
  std::string image(const std::vector<std::string>& options) { return read_bytes(build("faults", options)); }
};

TEST_F(CodeImage, GivesThePtxThatSuitsTheDeviceHoweverItIsPacked) {
  for (const char* packing : {"--compress-mode=none", "--compress-mode=speed", "--compress-mode=size"}) {
    const std::string fatbin =
        image({"-fatbin", packing, "-gencode", "arch=compute_80,code=[sm_80,compute_80]", "-gencode",
               "arch=compute_90,code=compute_90"});
    EXPECT_EQ(cuda::image_at(fatbin.data()).size(), fatbin.size());
    for (const auto& [device, target] : {std::pair(75, "sm_80"), {86, "sm_80"}, {100, "sm_90"}})
      EXPECT_THAT(cuda::ptx_in(fatbin, device).value_or(""), HasSubstr(std::string(".target ") + target))
          << packing;
  }
}

TEST_F(CodeImage, FindsPtxInACubinOnlyIfItHasLineInformation) {
  EXPECT_EQ(cuda::ptx_in(image({"-cubin"}), 90), std::nullopt);
  const std::string cubin = image({"-cubin", "-lineinfo"});
  EXPECT_THAT(cuda::ptx_in(cuda::image_at(cubin.data()), 90).value_or(""), HasSubstr(".entry _Z6numberPi"));
}

TEST_F(CodeImage, RefusesEveryTruncation) {
  const std::string fatbin = image({"-fatbin"});
  for (std::size_t size = 0; size < fatbin.size(); size += 1 + size / 8)
    EXPECT_THROW(cuda::ptx_in(fatbin.substr(0, size), 90), InputError) << size;
}

}  // namespace
}  // namespace kernscope::core::test
