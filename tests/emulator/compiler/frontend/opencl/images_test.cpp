#include <fmt/format.h>

#include <random>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

TEST(Images, AnAccessBeyondTheEdgeIsFoundUnlessTheSamplerHandlesIt) {
  const KernelRun run = run_kernel(R"(
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t none) {
      int2 at = (int2)(get_global_id(0), 0);
      float4 sum = read_imagef(in, edge, at);
      sum += read_imagef(in, at);  // finding: out-of-bounds
      sum += read_imagef(in, none, at);  // finding: out-of-bounds
      write_imagef(out, at, sum);  // finding: out-of-bounds
    })",
                                   "5", "in=float4[2,4]:fill=1 out=float4[2,4]:fill=0 none=sampler:none");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.text(), HasSubstr("writes pixel (4, 0) of image 'out', whose size is 4x2"));
  // The pixel beyond the first row is not the second row's first.
  EXPECT_EQ(run.values<float>("out")[4 * 4], 0);
}

TEST(Images, HaveTheOtherChecksToo) {
  EXPECT_TRUE(as_marked(run_kernel(R"(
    kernel void k(read_only image1d_t in, write_only image1d_t out, global float* x) {
      int i = get_global_id(0);
      x[i] = read_imagef(in, i).x;  // finding: uninitialized
      write_imagef(out, 0, i);  // finding: data-race
      write_imagei(out, i + 1, 1);  // finding: argument-type
    })",
                                   "2", "in=float[4] out=float[4] x=float[2]")));
}

TEST(Images, ALinearSamplerWeighsItsNeighbours) {
  const KernelRun run = run_kernel(R"(
    kernel void k(read_only image2d_t in, sampler_t s, global float* x) {
      x[0] = read_imagef(in, s, (float2)(0.75f, 1)).x;
      x[1] = read_imagef(in, s, (float2)(2, 0.5f)).x;
      x[2] = get_image_width(in);
    })",
                                   "1", "in=float[2,2]:iota=1 s=sampler:clamp,linear x=float[3]");
  EXPECT_THAT(run.values<float>("x"), ElementsAre(2.25, 1, 2));
}

TEST(Images, ALayerIsRoundedAndClampedButNeverNormalized) {
  const KernelRun run = run_kernel(R"(
    kernel void k(read_only image1d_array_t in, sampler_t s, global float* x) {
      int i = get_global_id(0);
      x[i] = read_imagef(in, s, (float2)(0.75f, i - 1.4f)).x;
    })",
                                   "6", "in=float[3,2]:iota s=sampler:normalized,repeat x=float[6]");
  EXPECT_THAT(run.values<float>("x"), ElementsAre(1, 1, 3, 5, 5, 5));
}

TEST(Images, AMistakeInALaunchFileIsNamed) {
  const auto error = [](const std::string& buffer, const std::string& arguments) {
    return input_error_of([&] {
      run_file("kernel void k(read_only image2d_t in, sampler_t s) {}",
               fmt::format("buffers.in = {{ {} }}\nlaunch = [{{ kernel = 'k', global = 1, args = [{}] }}]",
                           buffer, arguments));
    });
  };
  const std::string good = "type = 'uchar', shape = [2, 2, 4]";
  EXPECT_EQ(error(good, "{ buffer = 'in', order = 'bgra', normalized = true }, { sampler = [] }"),
            "(no error)");
  EXPECT_THAT(error("type = 'float', shape = 4", "'in', { sampler = [] }"),
              HasSubstr("needs a buffer of rank 2"));
  EXPECT_THAT(error("type = 'double', shape = [2, 2]", "'in', { sampler = [] }"),
              HasSubstr("cannot hold double"));
  EXPECT_THAT(error(good, "{ buffer = 'in', order = 'rg' }, { sampler = [] }"),
              HasSubstr("this order has 2 channels"));
  EXPECT_THAT(error(good, "{ null = true }, { sampler = [] }"), HasSubstr("holds its pixels"));
  EXPECT_THAT(error(good, "'in', 3"), HasSubstr("{ sampler = "));
  EXPECT_THAT(error(good, "'in', { sampler = ['wrap'] }"), HasSubstr("unknown sampler setting 'wrap'"));
  EXPECT_THAT(error(good, "'in', { sampler = ['linear', 'nearest'] }"), HasSubstr("conflicts"));
}

class RandomImage : public testing::TestWithParam<int> {};

/// Samples one image at seeded places, and writes the colours to another of its format.
TEST_P(RandomImage, IsSampledAndWrittenAsOnTheDevice) {
  SKIP_WITHOUT_OPENCL();
  std::mt19937 random(GetParam());
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  const std::size_t form = GetParam() % 4;
  const std::string type = std::array{"image1d_t", "image2d_t", "image3d_t", "image2d_array_t"}.at(form);
  const std::string shape = std::array{"7", "5, 7", "3, 5, 7", "3, 5, 7"}.at(form);
  const std::string place = std::array{".x", ".xy", "", ""}.at(form);
  const std::string pixel = pick({"float4", "uchar4", "short4", "ushort4"});
  // PoCL takes a layer for a normalized coordinate too, against the specification.
  const bool is_normalized = form != 3 && random() % 3 != 0;
  const std::string addressing = is_normalized ? pick({"clamp", "clamp-to-edge", "repeat", "mirrored-repeat"})
                                               : pick({"clamp", "clamp-to-edge"});
  const std::string source = fmt::format(
      "kernel void k(read_only {} in, sampler_t s, global float4* at, global float4* out, write_only "
      "image2d_t copy) {{\n"
      "  int i = get_global_id(0); out[i] = read_imagef(in, s, at[i]{}); write_imagef(copy, (int2)(i, 0), "
      "out[i] * 2); }}",
      type, place);
  const std::string launch = fmt::format(
      "buffers.in = {{ type = '{0}', shape = [{1}], random = {{ seed = {2} }} }}\n"
      "buffers.at = {{ type = 'float4', shape = 64, random = {{ seed = {2}, low = -1, high = {3} }} }}\n"
      "buffers.out = {{ type = 'float4', shape = 64 }}\nbuffers.copy = {{ type = 'uchar4', shape = [1, 64] "
      "}}\n"
      "[[launch]]\nkernel = 'k'\nglobal = 64\nargs = [{{ buffer = 'in', normalized = {4} }}, "
      "{{ sampler = ['{5}', '{6}', '{7}'] }}, 'at', 'out', {{ buffer = 'copy', order = 'bgra', normalized = "
      "true }}]",
      pixel, shape, GetParam(), is_normalized ? 2 : 8, pixel != "float4", addressing,
      pick({"nearest", "linear"}), is_normalized ? "normalized" : "unnormalized");
  const KernelRun ours = run_file(source, launch);
  const KernelRun theirs = run_file(source, launch, {.backend = "opencl"});
  EXPECT_TRUE(as_marked(ours));
  EXPECT_THAT(ours.values<float>("out"), Pointwise(FloatNear(1e-5), theirs.values<float>("out"))) << launch;
  EXPECT_EQ(ours.values<unsigned>("copy"), theirs.values<unsigned>("copy")) << launch;
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomImage, testing::Range(0, 16));

}  // namespace
}  // namespace kernscope::core::test
