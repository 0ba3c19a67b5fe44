// Private variables: what pointers may do to them, and for how long.

#include <regex>

#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

TEST(PrivateVector, KeepsItsOtherComponentsWhenOneIsStoredThroughAPointer) {
  const KernelRun run = run_kernel(R"(
    void set_y(float4* v) { v->y = 9; }
    void swap_ends(float4* v) { v->xw = v->wx; }
    void bump(float3* v) { v->z += 5; }
    kernel void k(global float4* out) {
      float4 a = (float4)(1, 2, 3, 4), b = a, c = a;
      float3 d = a.xyz;
      set_y(&a), swap_ends(&b), bump(&d);
      float4* alias = &c;
      alias->hi = (float2)(7, 8);
      out[0] = a, out[1] = b, out[2] = c, out[3] = (float4)(d, 0);
    })",
                                   "1", "out=float4[4]");
  EXPECT_EQ(run.text(), "");
  EXPECT_THAT(run.values<float>("out"), ElementsAre(1, 9, 3, 4, 4, 2, 3, 1, 1, 2, 7, 8, 1, 2, 8, 0));
}

TEST(PrivateVector, StaysNeverWrittenWhereAHelperLeavesItOut) {
  const KernelRun run = expect_twins(R"(
    void split(int value, int2* parts) { parts->x = value / 10; MEND(parts->y = value % 10;) }
    kernel void k(global int* out) {
      int2 parts;
      split(42, &parts);
      out[0] = parts.x;
      out[1] = parts.y;  // finding: uninitialized
    })",
                                     "1", "out=int[2]");
  EXPECT_THAT(run.text(), HasSubstr("parts"));
}

TEST(MemberArray, HasAnEndOfItsOwnEvenIfItIsTheLast) {
  expect_twins(R"(
    typedef struct { int count; short slots[3]; } Bag;
    typedef struct { union { int words[2]; char bytes[4]; } raw; int next; } Packet;
    kernel void k(global Bag* bags, global Packet* packet, int n) {
      Bag own = {0};
      own.slots[EITHER(n, 2)] = 1;       // finding: out-of-bounds
      bags[0].slots[EITHER(n, 2)] = 1;   // finding: out-of-bounds
      packet->raw.bytes[2 * n] = 1;
      packet->raw.words[EITHER(n - 1, 1)] = own.count;  // finding: out-of-bounds
    })",
               "1", "bags=uchar[48] packet=uchar[12] n=3");
}

TEST(MemberArray, IsOpenEndedIfItIsTheLastAndHasAtMostOneElement) {
  for (const std::string length : {"", "0", "1"}) {
    EXPECT_TRUE(as_marked(run_kernel("typedef struct { int count, items[" + length + R"(]; } List;
      kernel void k(global List* list) { list->items[get_global_id(0)] = 1; })",
                                     "7", "list=uchar[32]")));
  }
}

TEST(PrivateVector, IsUsedByPrintingIt) {
  const KernelRun run = expect_twins(R"(
    kernel void k(global int* out) {
      int3 v;
      v.xy = 1;
      MEND(v.z = 2;)
      printf("%d %v3hld\n", v.x, v);  // finding: uninitialized
    })",
                                     "1", "out=int[1]");
  EXPECT_THAT(run.text(), HasSubstr("prints a never-written value"));
}

/// OpenCL C, and CUDA C++ under its default settings.
class Scope : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cu") SKIP_WITHOUT_NVRTC();
  }

  static KernelRun check(std::string source, unsigned lanes = 1) {
    if (GetParam() == "cu")
      source = std::regex_replace(source, std::regex("kernel void k\\(global"), "__global__ void k(");
    return expect_twins(source, "16/16", "out=int[16] n=1",
                        {.options = GetParam() == "cu" ? "-DID=threadIdx.x" : "-DID=get_global_id(0)",
                         .backend_options = {.lanes = lanes},
                         .file_name = "kernel." + GetParam()});
  }
};

TEST_P(Scope, EndsWithItsFunction) {
  const KernelRun run = check(R"(
    int* doubled(int value, int* room) {
      int result = *room = 2 * value;
      int* where = EITHER(&result, room);
      return where;
    }
    kernel void k(global int* out, int n) {
      int room;
      out[ID] = *doubled(n, &room);  // finding: invalid-pointer
    })");
  EXPECT_THAT(run.text(),
              AllOf(HasSubstr("reads result after the block"), HasSubstr("'result' is declared here")));
}

TEST_P(Scope, EndsWithItsBlockHoweverThatIsLeft) {
  for (const unsigned lanes : {1, 8}) {
    check(R"(
      kernel void k(global int* out, int n) {
        int outer[2] = {1, 2};
        int* kept = outer;
        for (int i = 0; i < 3; ++i) {
          int inner[2] = {i, n};
          kept = inner;
          out[ID] = kept[n];
          MEND(kept = outer;)
          if (i == n) break;
        }
        kept[n] = 3;  // finding: invalid-pointer
      })",
          lanes);
  }
}

TEST_P(Scope, IsKnownToAPointerThatWasKeptInMemory) {
  for (const unsigned lanes : {1, 8}) {
    const KernelRun run = check(R"(
      typedef struct { int a, b; } Pair;
      kernel void k(global int* out, int n) {
        int outer = 1;
        int* table[2] = {&outer, &outer};
        if (ID % 4 == 3) {
          Pair inner = {2, 3};
          table[n] = &inner.b;
          out[ID] = *table[n];
          MEND(table[n] = &outer;)
        }
        out[ID] = *table[n];  // finding: invalid-pointer
      })",
                                lanes);
    EXPECT_EQ(run.finding().work_items, 4U);
  }
}

INSTANTIATE_TEST_SUITE_P(In, Scope, testing::Values("cl", "cu"), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace kernscope::core::test
