#include <fmt/format.h>

#include <random>

#include "emulator/compiler/frontend/ptx/dwarf/declarations.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

using emulator::Declaration;
using emulator::ptx::read_declarations;
using emulator::ptx::SourceDeclarations;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

ptx::Module compile(const std::string& source, const std::string& options = "-G") {
  return cuda::load_program({.path = "source.cu", .text = source, .options = options}).module;
}

std::string text_of(const Declaration& declaration) {
  std::string axes;
  for (const std::uint64_t length : declaration.shape) axes += fmt::format("[{}]", length);
  return fmt::format("{}: {}:{} {}{}", declaration.where.line, declaration.element_name,
                     declaration.element_size, declaration.name,
                     axes.empty() && !declaration.is_scalar ? "[]" : axes);
}

std::vector<std::string> texts_of(const std::map<std::string, Declaration>& declarations) {
  std::vector<std::string> texts;
  texts.reserve(declarations.size());
  for (const auto& [symbol, declaration] : declarations) texts.push_back(text_of(declaration));
  return texts;
}

std::vector<std::string> parameters_of(const std::string& head) {
  const SourceDeclarations found = read_declarations(compile(head + " {}"));
  std::vector<std::string> texts;
  for (const Parameter& parameter : found.parameters.at("k")) {
    texts.push_back(fmt::format("{}{}:{}{} {} as {}", parameter.points_to_const ? "const " : "",
                                parameter.type_name, parameter.size,
                                parameter.kind == ParameterKind::GlobalPointer ? "*" : "", parameter.name,
                                parameter.type ? parameter.type->name() : "bytes"));
  }
  return texts;
}

const std::string kVariables = R"(typedef float real;
namespace ns { __device__ real table[4][2]; struct Pair { int a, b; }; __constant__ Pair pair; }
__shared__ short tile[3][5];
extern __shared__ double dynamic[];
__device__ __forceinline__ int inlined(int n) {
  char letters[7];
  letters[n] = 1;
  return letters[2];
}
extern "C" __global__ void k(float* out, int n) {
  float history[2][6];
  long maybe;
  if (n > 0) maybe = 3;
  maybe += n;
  history[1][n] = ns::table[n][0] + ns::pair.b + tile[n][n] + dynamic[n] + inlined(n);
  *out = history[n][1] + maybe;
})";

TEST(Dwarf, DescribesVariablesAsTheSourceDoes) {
  SKIP_WITHOUT_NVRTC();
  const SourceDeclarations found = read_declarations(compile(kVariables));
  EXPECT_THAT(texts_of(found.variables),
              UnorderedElementsAre("2: real:4 ns::table[4][2]", "2: Pair:8 ns::pair", "3: short:2 tile[3][5]",
                                   "4: double:8 dynamic[]"));
  EXPECT_THAT(found.variables.at("_ZN2ns5tableE").where.file, testing::EndsWith("source.cu"));
}

TEST(Dwarf, DividesADepotAmongItsVariables) {
  SKIP_WITHOUT_NVRTC();
  const SourceDeclarations found = read_declarations(compile(kVariables));
  ASSERT_EQ(found.depots.size(), 1U);
  std::vector<std::string> texts;
  std::uint64_t end = 0;
  for (const SourceDeclarations::Local& local : found.depots.begin()->second) {
    texts.push_back(fmt::format("{} in {}", text_of(local.declaration), local.size));
    EXPECT_GE(local.offset, std::exchange(end, local.offset + local.size));
  }
  EXPECT_THAT(texts, IsSupersetOf({"6: char:1 letters[7] in 7", "11: float:4 history[2][6] in 48"}));
}

TEST(Dwarf, NamesEveryRegisterThatAVariablePassesThrough) {
  SKIP_WITHOUT_NVRTC();
  const auto registers = read_declarations(compile(kVariables)).registers.at("k");
  EXPECT_THAT(texts_of(registers), Contains("12: long:8 maybe").Times(testing::Gt(1)));
  EXPECT_THAT(texts_of(registers), Contains("10: int:4 n"));
  EXPECT_THAT(registers, Each(testing::Key(testing::MatchesRegex("%[a-z]+[0-9]+"))));
}

TEST(Dwarf, GivesValueParametersTheirTypes) {
  SKIP_WITHOUT_NVRTC();
  EXPECT_THAT(parameters_of(R"(enum Mode { A }; enum class Small : unsigned char { B = 200 };
    struct Two { float x, y; };
    extern "C" __global__ void k(size_t n, bool, Mode mode, Small small, signed char c, uint2 v, float3 w,
                                 const __grid_constant__ Two two))"),
              ElementsAre("size_t:8 n as ulong", "bool:1 arg2 as uchar", "Mode:4 mode as int",
                          "Small:1 small as uchar", "signed char:1 c as char", "uint2:8 v as uint2",
                          "float3:12 w as float3", "Two:8 two as bytes"));
}

TEST(Dwarf, GivesPointerParametersTheirPointees) {
  SKIP_WITHOUT_NVRTC();
  EXPECT_THAT(parameters_of(R"(#include <cuda_bf16.h>
    extern "C" __global__ void k(const half* __restrict__ a, __nv_bfloat16* b, half2* const c, const void* d,
                                 char* e, float** f, volatile float (*g)[4], double& h))"),
              ElementsAre("const half:2* a as half", "__nv_bfloat16:2* b as bf16", "half2:4* c as half2",
                          "const void:0* d as bytes", "char:1* e as bytes", "pointer:8* f as bytes",
                          "float:4* g as float", "double:8* h as double"));
}

TEST(Dwarf, LineInformationAloneDeclaresNothing) {
  SKIP_WITHOUT_NVRTC();
  const SourceDeclarations found = read_declarations(compile(kVariables, ""));
  EXPECT_TRUE(found.variables.empty() && found.depots.empty() && found.parameters.empty());
}

TEST(Dwarf, DamageIsPassedOverInSilence) {
  SKIP_WITHOUT_NVRTC();
  ptx::Module module = compile(kVariables);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::size_t survivors = 0;
  testing::internal::CaptureStderr();
  for (int round = 0; round < 5000; ++round) {
    for (auto& [name, section] : module.sections) {
      if (section.bytes.empty()) continue;
      const Bytes whole = section.bytes;
      for (int i = 0; i <= round % 4; ++i)
        section.bytes[random() % whole.size()] = static_cast<std::byte>(random() >> (round % 8 + 24));
      if (round % 10 == 0) section.bytes.resize(random() % whole.size());
      for (const auto& [symbol, declaration] : read_declarations(module).variables) {
        EXPECT_NE(declaration.element_size, 0U);
        ++survivors;
      }
      section.bytes = whole;
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(survivors, 1000U);
}

}  // namespace
}  // namespace kernscope::core::test
