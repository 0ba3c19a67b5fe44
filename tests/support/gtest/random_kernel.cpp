#include "tests/support/gtest/random_kernel.hpp"

#include <fmt/format.h>

#include "model/data/contents.hpp"

namespace kernscope::core::test {
namespace {

class KernelWriter {
 public:
  explicit KernelWriter(std::uint64_t seed) : seed_(seed) {}

  std::string write() {
    return fmt::format(R"(kernel void k(global uint* out, uint n) {{
      local uint ring[12];
      uint lid = get_local_id(1) * 4 + get_local_id(0), group = get_group_id(0);
      uint a = lid, b = group + n, c = 7, own[4] = {{1, 2, 3, lid}};
      uint2 v = (uint2)(a, b);
      uint* p = &a;
      {}
      out[group * 12 + lid] = a + 3 * b + 5 * c + 7 * v.x + 11 * v.y + own[0] + own[1] + own[2] + own[3] + *p;
    }})",
                       statements(3, true, 5));
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return split_mix(seed_, draws_++) % limit; }
  std::string one_of(const std::vector<std::string>& options) { return options[below(options.size())]; }
  std::string place() { return one_of({"a", "b", "c", "v.x", "v.y", "own[a & 3]", "own[1]", "*p"}); }

  std::string expression(int depth) {
    if (depth == 0) return below(4) == 0 ? one_of({"lid", "group", "n", "13u"}) : place();
    const std::string left = expression(depth - 1);
    const std::string operation = one_of({"+", "-", "*", "^", "+ 3 *"});
    return fmt::format("({} {} {})", left, operation, expression(depth - 1));
  }

  std::string statement(int depth, bool uniform) {
    const std::string value = expression(static_cast<int>(below(3)));
    const std::string target = place();
    switch (below(depth == 0 ? 3 : 8)) {
      case 0: return fmt::format("p = {} & 1 ? &c : own + (b & 3);", value);
      case 1:
        if (!uniform) break;
        return fmt::format(
            "ring[lid] = {}; barrier(CLK_LOCAL_MEM_FENCE); {} += ring[(lid + 5) % 12]; "
            "barrier(CLK_LOCAL_MEM_FENCE);",
            value, target);
      case 3: return fmt::format("if ({} & 2) {{ {} }}", value, statements(depth - 1, false, 2));
      case 4:
        return fmt::format("for (uint i = {} & 3; i; --i) {{ {} if (c & 4) break; }}", value,
                           statements(depth - 1, false, 2));
      case 5:
      case 6:
        return fmt::format("for (uint i = 0; i < n + group % 2; ++i) {{ c += i; {} }}",
                           statements(depth - 1, uniform, 3));
      case 7:
        return fmt::format("if (group & 1) {{ {} }} else {{ b++; }}", statements(depth - 1, uniform, 3));
      default: break;
    }
    return fmt::format("{} = {};", target, value);
  }

  std::string statements(int depth, bool uniform, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += statement(depth, uniform) + "\n";
    return text;
  }

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace

std::string random_kernel(std::uint64_t seed) { return KernelWriter(seed).write(); }

}  // namespace kernscope::core::test
