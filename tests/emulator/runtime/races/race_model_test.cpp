// Random kernels of accesses and synchronisation, one statement on each line. A plain model with a vector
// clock for each work-item says which pairs of lines race, and the emulator must name exactly those.

#include <fmt/format.h>

#include <array>
#include <set>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr int kGroupSize = 3;
constexpr int kItems = 3 * kGroupSize;
constexpr int kBytes = 64;
constexpr int kLocal = 0;
constexpr int kGlobal = 1;

using LinePairs = std::set<std::pair<unsigned, unsigned>>;
using Clock = std::array<int, kItems>;

void join(Clock& into, const Clock& other) {
  std::ranges::transform(into, other, into.begin(), [](int a, int b) { return std::max(a, b); });
}

struct ModelAccess {
  unsigned line;
  int item, start, end;
  bool writes, atomic;
  Clock clock;
};

/// One address space. Statements are carried out in source order, which is a valid schedule.
struct ModelSpace {
  void access(ModelAccess access) {
    ++clocks[access.item][access.item];
    access.clock = clocks[access.item];
    accesses.push_back(access);
  }

  void barrier() {
    const auto before = clocks;
    for (int a = 0; a < kItems; ++a) {
      for (int b = a / kGroupSize * kGroupSize; b / kGroupSize == a / kGroupSize; ++b) {
        join(clocks[a], before[b]);
        join(fenced_in_group[a], fenced[b]);
      }
    }
  }

  void fence(int item) {
    join(clocks[item], seen[item]);
    fenced[item] = clocks[item];
  }

  void message(int from, bool releases, int to, bool acquires) {
    Clock sent = releases ? clocks[from] : fenced[from];
    join(sent, fenced_in_group[from]);
    join(acquires ? clocks[to] : seen[to], sent);
  }

  void find_races(bool per_group, LinePairs& races) const {
    for (const ModelAccess& a : accesses) {
      for (const ModelAccess& b : accesses) {
        const bool same_memory =
            a.start < b.end && b.start < a.end && (!per_group || a.item / kGroupSize == b.item / kGroupSize);
        const bool ordered = a.clock[a.item] <= b.clock[a.item] || b.clock[b.item] <= a.clock[b.item];
        if (same_memory && !ordered && (a.writes || b.writes) && !(a.atomic && b.atomic))
          races.insert(std::minmax(a.line, b.line));
      }
    }
  }

  std::array<Clock, kItems> clocks{}, fenced{}, fenced_in_group{}, seen{};
  std::vector<ModelAccess> accesses;
};

class Generator {
 public:
  /// What an atomic on data publishes would depend on the schedule, so a kernel has either those or messages.
  Generator(std::uint64_t seed, bool messages) : seed_(seed), messages_(messages) {
    const int statements = 4 + below(messages ? 24 : 8);
    for (int i = 0; i < statements; ++i) statement();
  }

  [[nodiscard]] std::string source() const {
    return "kernel void k(global uchar* g, global atomic_int* flags, global ulong* out) { local ulong8 own; "
           "local uchar* l = "
           "(local uchar*)&own; int id = get_global_id(0); ulong sum = 0;\n" +
           body_ + "out[id] = sum; }";
  }

  [[nodiscard]] LinePairs races() const {
    LinePairs races;
    spaces_[kLocal].find_races(true, races);
    spaces_[kGlobal].find_races(false, races);
    return races;
  }

 private:
  int below(int limit) { return static_cast<int>(split_mix(seed_, draws_++) % limit); }

  /// Messages go between a few work-items, so that they often matter.
  int some_item() { return messages_ ? std::array{0, 1, 3, 7}[below(4)] : below(kItems); }

  void statement() {
    ++line_;
    const int choice = below(10);
    if (choice < 2) {
      const int flags = below(4);
      body_ += fmt::format("barrier({});\n", flags);
      for_spaces(flags, [](ModelSpace& space) { space.barrier(); });
    } else if (messages_ && choice < 4) {
      const int flags = 1 + below(3);
      const int item = some_item();
      body_ += fmt::format("if (id == {}) mem_fence({});\n", item, flags);
      for_spaces(flags, [&](ModelSpace& space) { space.fence(item); });
    } else if (messages_ && choice < 7) {
      message();
    } else {
      access();
    }
  }

  void for_spaces(int flags, const std::function<void(ModelSpace&)>& action) {
    for (const int space : {kLocal, kGlobal}) {
      if ((flags >> space & 1) != 0) action(spaces_[space]);
    }
  }

  void message() {
    const int from = some_item();
    const int to = some_item();
    const bool releases = below(3) != 0;
    const bool acquires = below(3) != 0;
    body_ += fmt::format(
        "if (id == {1}) atomic_store_explicit(flags + {0}, 1, memory_order_{2}); "
        "if (id == {3}) while (!atomic_load_explicit(flags + {0}, memory_order_{4})) {{}}\n",
        line_, from, releases ? "release" : "relaxed", to, acquires ? "acquire" : "relaxed");
    for_spaces(3, [&](ModelSpace& space) { space.message(from, releases, to, acquires); });
  }

  void access() {
    const int space = below(2);
    const bool atomic = !messages_ && below(5) == 0;
    const bool writes = atomic || below(2) == 0;
    const int width = atomic ? 2 : below(4);
    const int size = 1 << width;
    const int only = messages_ || below(2) == 0 ? some_item() : -1;
    const int step = messages_ ? 0 : std::array{0, 1, 1, 2}[below(4)];
    const int first = below(messages_ ? 2 : 4);
    const std::string element =
        fmt::format("(({} {}*){})[(id * {} + {}) % {}]", space == kLocal ? "local" : "global",
                    std::array{"uchar", "ushort", "uint", "ulong"}[width], space == kLocal ? "l" : "g", step,
                    first, kBytes / size);
    std::string text = writes ? element + " = id;" : "sum += " + element + ";";
    if (atomic) text = "atomic_inc(&" + element + ");";
    body_ += (only >= 0 ? fmt::format("if (id == {}) ", only) : "") + text + "\n";
    for (int item = 0; item < kItems; ++item) {
      const int start = (item * step + first) * size % kBytes;
      if (only < 0 || item == only) spaces_[space].access({line_, item, start, start + size, writes, atomic});
    }
  }

  std::uint64_t seed_;
  bool messages_;
  std::uint64_t draws_ = 0;
  unsigned line_ = 1;
  std::string body_;
  std::array<ModelSpace, 2> spaces_;
};

void expect_agreement(int batch, bool messages) {
  int racy = 0;
  constexpr int kKernels = 40;
  for (int i = 0; i < kKernels; ++i) {
    const Generator generator(batch * kKernels + i, messages);
    RunSettings settings{.options = "-cl-std=CL3.0",
                         .backend_options = {.checks = {.uninit = false}, .threads = 1U + i % 3}};
    if (i % 2 == 0) settings.backend_options.seed = i;
    const KernelRun run = run_kernel(generator.source(), fmt::format("{}/{}", kItems, kGroupSize),
                                     "g=uchar[64] flags=int[64]:fill=0 out=ulong[9]", settings);
    LinePairs found;
    for (const Finding& finding : run.report.findings) {
      ASSERT_EQ(finding.kind, FindingKind::DataRace) << run.text();
      for (const Note& other : finding.related)
        found.insert(std::minmax(finding.where.line, other.where.line));
    }
    ASSERT_EQ(found, generator.races()) << generator.source() << "\n" << run.text();
    racy += found.empty() ? 0 : 1;
  }
  EXPECT_THAT(racy, AllOf(testing::Gt(0), testing::Lt(kKernels)));
}

class RaceModel : public testing::TestWithParam<int> {};

TEST_P(RaceModel, AgreesOnBarriersAndAtomics) { expect_agreement(GetParam(), false); }
TEST_P(RaceModel, AgreesOnFencesAndMessages) { expect_agreement(GetParam(), true); }

INSTANTIATE_TEST_SUITE_P(Batch, RaceModel, testing::Range(0, 4));

}  // namespace
}  // namespace kernscope::core::test
