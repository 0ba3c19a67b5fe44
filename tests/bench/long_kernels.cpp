#include "tests/bench/long_kernels.hpp"

#include <fmt/format.h>

namespace kernscope::core::test {

std::string LongKernel::write(Scratch& scratch, int times, int local_size) const {
  std::string source = R"(
    typedef struct { float x, y, z; } Point;
    Point point(float x, float y, float z) { Point p; p.x = x, p.y = y, p.z = z; return p; }
    Point cross_of(Point a, Point b) {
      return point(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    }
    Point nearer(Point a, Point b) {
      if (a.x < b.x) return a;
      return point(b.x, fmin(a.y, b.y), a.z);
    }
    kernel void k(global float* out, global const float* in, int n) {
      local float tile[128];
      const int i = get_global_id(0), own = get_local_id(0);
      float sum = in[i];
      Point p = point(sum, 1, 0);)";
  for (int number = 0; number < times * statements; ++number)
    source += "\n" + fmt::format(fmt::runtime(statement), number);
  const std::string stem = fmt::format("{}-{}", name, times);
  scratch.write(stem + ".cl", source + "\nout[i] = sum + p.x;\n}");
  return scratch.write(fmt::format("{}-{}.toml", stem, local_size),
                       fmt::format(R"(source = "{0}.cl"
    buffers.out = {{ type = "float", shape = {1} }}
    buffers.in = {{ type = "float", shape = [64, {1}], fill = 0.5 }}
    launch = [{{ kernel = "k", global = [{1}], local = [{2}], args = ["out", "in", {1}] }}])",
                                   stem, work_items, local_size));
}

std::vector<LongKernel> long_kernels() {
  const std::string load = "sum = sum * in[{0} * 5 % 64 * n + i] + {0};";
  return {{"loads", load, 1000, 1024},
          {"busy-loads", load, 400, 1 << 19},
          {"structs", "p = cross_of(p, point(sum, {0}, 1));", 200, 1024},
          {"branches", "p = nearer(p, point(sum, {0}, 1));", 200, 1024},
          {"barriers",
           "tile[own] = sum; barrier(CLK_LOCAL_MEM_FENCE); sum = tile[own ^ {0} % 64]; "
           "barrier(CLK_LOCAL_MEM_FENCE);",
           50, 1024}};
}

}  // namespace kernscope::core::test
