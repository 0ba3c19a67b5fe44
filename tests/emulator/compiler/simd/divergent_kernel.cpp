#include "tests/emulator/compiler/simd/divergent_kernel.hpp"

#include <fmt/format.h>

#include <vector>

#include "model/data/contents.hpp"

namespace kernscope::core::test {
namespace {

constexpr const char* kOpenclHead = R"(#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define BITS as_uint
#define GLOBAL global
kernel void k(global uint* out, global const uint* in, global uint* sums, int n) {
  local uint ring[128];
  uint x = get_local_id(0), width = get_local_size(0), size = width * get_local_size(1);
  uint lid = get_local_id(1) * width + x, group = get_group_id(0);
)";

constexpr const char* kCudaHead = R"(#define SYNC __syncthreads()
#define BITS __float_as_uint
#define atomic_add atomicAdd
#define GLOBAL
typedef unsigned uint; typedef unsigned char uchar; typedef unsigned long ulong;
extern "C" __global__ void k(uint* out, const uint* in, uint* sums, int n) {
  __shared__ uint ring[128];
  uint x = threadIdx.x, width = blockDim.x, size = width * blockDim.y;
  uint lid = threadIdx.y * width + x, group = blockIdx.x;
)";

class Writer {
 public:
  Writer(std::uint64_t seed, Api api) : seed_(seed), api_(api), is_faulty_(seed % 2 != 0) {}

  DivergentKernel write() {
    const std::string range = one_of({"192/64", "111/37", "48,3/16,3", "60,2/20,2", "96,2/32,2"});
    const std::string body = statements({3, true, false}, 6);
    return {fmt::format("{}"
                        "  int id = group * size + lid;\n"
                        "  uint a = lid, b = in[id], c = 7, u = n, maybe{}, own[6]{};\n"
                        "  own[0] = own[2] = own[4] = b; uint4 v = {{a, b, 1, 2}}; float f = b;\n"
                        "{}"
                        "  out[id] = a + 3 * b + 5 * c + 7 * u + v.x + 11 * v.y + v.z + own[0] + own[2];\n"
                        "  out[256 + id] = f == f ? BITS(f) : 1;\n"
                        "}}\n",
                        api_ == Api::Cuda ? kCudaHead : kOpenclHead, is_faulty_ ? "" : " = 1",
                        is_faulty_ ? "" : " = {0}", body),
            range, "out=uint[1024]:fill=0 in=uint[300]:random sums=uint[8]:fill=0 n=3"};
  }

 private:
  struct Place {
    int depth;
    bool is_uniform;
    bool is_in_divergent_loop;
  };

  std::uint64_t below(std::uint64_t limit) { return split_mix(seed_, draws_++) % limit; }
  std::string one_of(const std::vector<std::string>& options) { return options[below(options.size())]; }

  std::string variable() {
    return one_of({"a", "b", "c", "maybe", "v.x", "v.y", "own[a % 6]", "own[u % 6]", "own[2]"});
  }

  std::string index() {
    return one_of({"id",
                   "id + u",
                   "id - 3",
                   "2 * id",
                   "u",
                   "b",
                   "max(id - 2, 0)",
                   "min(id + 5, 150)",
                   "id % (n * 15)",
                   "id / (n * 11)",
                   "(uchar)(id + 250)",
                   "(id + 9) & 63",
                   "(id + 3) >> 5",
                   "x > 4 ? id : 0",
                   "n > 3 ? id : 7",
                   "(long)(int)((uint)id + 0x7ffffff3u) - 0x7ffffff3",
                   "200 - id",
                   "lid ^ u",
                   "id + 140",
                   "x & ~15u",
                   "id % (n - 8)"});
  }

  std::string operand() {
    switch (below(6)) {
      case 0: return fmt::format("in[{}]", index());
      case 1: return fmt::format("(uint)({})", index());
      case 2: return one_of({"lid", "x", "group", "u", "13u"});
      default: return variable();
    }
  }

  std::string expression(int depth) {
    if (depth == 0) return operand();
    const std::string left = expression(depth - 1);
    const std::string right = expression(depth - 1);
    switch (below(8)) {
      case 0: return fmt::format("({} {} ({} | {}))", left, one_of({"/", "%"}), right, is_faulty_ ? 0 : 1);
      case 1: return fmt::format("(uint)(((ulong){} * 0x9e3779b9u) >> ({} & 31))", left, right);
      default: return fmt::format("({} {} {})", left, one_of({"+", "-", "*", "^", "&"}), right);
    }
  }

  std::string condition() {
    if (below(2) == 0) return one_of({"x < 5", "lid == 9", "id >= 40", "lid % 3 == 1", "x & 8", "u & 1"});
    return fmt::format("{} & {}", expression(1), 1 << below(3));
  }

  std::string simple(const Place& place) {
    const std::string value = expression(static_cast<int>(below(3)));
    switch (below(12)) {
      case 0: return fmt::format("out[512 + id] += {};", value);
      case 1: return fmt::format("atomic_add(sums + (b & 7), {});", value);
      case 2:
        return fmt::format("f = {}(f / 64 + (int){} % 50); c += (int)f;",
                           one_of({"sin", "exp", "log", "sqrt", "erfc", "floor"}), value);
      case 3: return "v = ((GLOBAL const uint4*)in)[" + one_of({"lid", "u", "b & 63"}) + "];";
      case 4:
        if (place.is_in_divergent_loop)
          return fmt::format("if ({}) {};", condition(), one_of({"break", "continue"}));
        return place.is_uniform ? "u = u * 5 % 23;" : "++u;";
      case 5:
      case 6:
        if (!place.is_uniform) break;
        return fmt::format("ring[lid] = {}; SYNC; {} += ring[{}]; SYNC;", value, variable(),
                           one_of({"(lid + 5) % size", "size - 1 - lid", "u % size", "lid + (u & 3)"}));
      default: break;
    }
    return fmt::format("{} = {};", variable(), value);
  }

  std::string statement(const Place& place) {
    const Place branch{place.depth - 1, false, place.is_in_divergent_loop};
    const Place loop{place.depth - 1, false, true};
    const std::string counter = fmt::format("i{}", draws_);
    const std::string test = condition();
    switch (place.depth == 0 ? 9 : below(11)) {
      case 0: return fmt::format("if ({}) {{\n{}}}", test, statements(branch, 2));
      case 1: {
        const std::string first = statements(branch, 2);
        return fmt::format("if ({}) {{\n{}}} else {{\n{}}}", test, first, statements(branch, 1));
      }
      case 2: {
        const std::string trips = expression(1);
        return fmt::format(
            "for (uint {0} = 0, end = {1} & 3; {0} < end; ++{0}) {{\na += in[id + {0}];\n{2}}}", counter,
            trips, statements(loop, 3));
      }
      case 3:
        return fmt::format(
            "for (int {0} = 0; {0} < n; ++{0}) {{\n{1}if ({2}) goto {0}_end;\nc += {0};\n}} b ^= 5; "
            "{0}_end:;",
            counter, statements(loop, 2), test);
      case 4:
        return fmt::format("for (int {0} = 0; {0} < n + group % 2; ++{0}) {{\n{1}a += in[id + 9 * {0}];\n}}",
                           counter, statements({place.depth - 1, place.is_uniform, false}, 3));
      case 5:
        return fmt::format("switch (b & 3) {{\ncase 0: a++;\ncase 1: {{\n{}}} break;\ncase 3: c = a;\n}}",
                           statements({place.depth - 1, false, false}, 1));
      case 6:
        // Work-items may not leave a group that has barriers to come.
        if (may_return_) return fmt::format("if (({}) && (b & 16)) return;", test);
        break;
      default: break;
    }
    return simple({place.depth, place.is_uniform && !may_return_, place.is_in_divergent_loop});
  }

  std::string statements(const Place& place, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += statement(place) + "\n";
    return text;
  }

  std::uint64_t seed_;
  Api api_;
  bool is_faulty_;
  bool may_return_ = seed_ % 3 == 0;
  std::uint64_t draws_ = 0;
};

}  // namespace

DivergentKernel divergent_kernel(std::uint64_t seed, Api api) { return Writer(seed, api).write(); }

}  // namespace kernscope::core::test
