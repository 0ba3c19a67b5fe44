#include "model/languages/cuda/ptx_program.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/source/names.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/text.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

std::vector<KernelSignature> kernels_in(const std::string& text) {
  return cuda::load_program({.path = "k.ptx", .text = ".version 8.0 .target sm_80\n" + text}).kernels;
}

TEST(CudaNames, AreThoseOfTheSource) {
  const std::vector<std::pair<std::string, std::string>> names{
      {"plain", "plain"},
      {"_Zbroken", "_Zbroken"},
      {"_ZN2ns5tableE", "ns::table"},
      {"_Z6reduceIfLi256EEvPT_", "reduce<float, 256>"},
      {"_Z1kIPFviEEvT_", "k<void (*)(int)>"},
      {"_ZZ6reduceIfLi256EEvPT_E4tile", "tile"},
      {"_ZZ6reduceE4tile_0", "tile"},
      {"_ZNK3VecclEi", "Vec::operator()"},
      {"_ZltIiEb3VecS0_", "operator< <int>"},
      {"_ZN12_GLOBAL__N_11kEv", "k"},
      {"_ZN17_INTERNAL_0_4_kcu2ns1vE", "ns::v"},
      {"_Z6helperi$7", "helper"}};
  for (const auto& [symbol, name] : names) EXPECT_EQ(cuda::source_name(symbol), name);
}

TEST(CudaNames, KnowSystemHeadersFromOtherMachines) {
  for (const char* path :
       {"/usr/local/cuda/bin/../targets/x86_64-linux/include/mma.h", "/apps/cuda-12.4/include/cuComplex.h",
        R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.4\include\mma.h)",
        "/venv/site-packages/nvidia/cu13/include/mma.h", "/src/__nv_nvrtc_builtin_header.h",
        "/conda/targets/x86_64-linux/include/sm_30_intrinsics.hpp",
        "/usr/lib/llvm-22/lib/clang/22/include/__clang_cuda_math.h"}) {
    EXPECT_TRUE(cuda::is_system_header(path)) << path;
  }
  for (const char* path : {"kernel.cu", "/home/me/cuda/include/tiles.cuh",
                           "/home/me/cuda-samples/include/a.h", "/home/me/include/sm_utils.cuh",
                           "/home/me/include/cuda_fp8_helpers.h", "/home/me/include/cub/mine.cuh"}) {
    EXPECT_FALSE(cuda::is_system_header(path)) << path;
  }
}

TEST(CudaSignatures, NameOverloadsApartAndAnswerToAnySpelling) {
  const auto kernels =
      kernels_in(".entry _Z1kPf {} .entry _Z1ki {} .entry _Z1rIfLi4EEvPT_ {} .entry declared;");
  EXPECT_THAT(names_of(kernels), ElementsAre("k(float*)", "k(int)", "r<float, 4>"));
  for (const char* name : {"r<float,4>", "r < float , 4 >", "_Z1rIfLi4EEvPT_", "r<float, 4>(float *)"}) {
    EXPECT_EQ(&find_kernel(kernels, name), &kernels[2]) << name;
  }
  EXPECT_THAT(input_error_of([&] { find_kernel(kernels, "k"); }),
              HasSubstr("valid names: k(float*), k(int), r<"));
}

TEST(CudaSignatures, DescribeParametersAndBounds) {
  const KernelSignature kernel = kernels_in(R"(.entry k(.param .u64 k_param_0, .param .f32 __cudaparm_k_gain,
      .param .align 4 .b8 whole[12]) .maxntid 16, 8 .reqntid 32 {})")
                                     .at(0);
  EXPECT_THAT(names_of(kernel.parameters), ElementsAre("param_0", "gain", "whole"));
  EXPECT_TRUE(takes_buffer(kernel.parameters[0]));
  EXPECT_EQ(std::tuple(kernel.parameters[1].type, kernel.parameters[1].is_untyped),
            std::tuple(ElementType{Scalar::F32}, false));
  EXPECT_EQ(std::tuple(kernel.parameters[2].type, kernel.parameters[2].size), std::tuple(std::nullopt, 12));
  EXPECT_EQ(std::tuple(kernel.api, kernel.max_group_size, kernel.required_local_size),
            std::tuple(Api::Cuda, 128, Size3{32, 1, 1}));
  EXPECT_EQ(kernel.where, (SourceLocation{"k.ptx", 2, 8}));
}

TEST(CudaSignatures, CountOnlyTheSharedMemoryThatAKernelReaches) {
  const auto kernels = kernels_in(R"(
    .shared .b8 far[100];
    .extern .shared .b8 dynamic[];
    .func f { mov.u32 a, far; call f; }
    .global .u64 table = f;
    .entry own { .shared .b8 near[10]; ld.shared.u8 a, [dynamic]; }
    .entry indirect { ld.global.u64 a, [table]; })");
  EXPECT_EQ(kernels.at(0).local_bytes, 10U);
  EXPECT_EQ(kernels.at(1).local_bytes, 100U);
}

}  // namespace
}  // namespace kernscope::core::test
