// Random kernels of accesses and synchronisation, in OpenCL C and in PTX, one statement on each line. The
// plain model says which pairs of lines race, and the emulator must name exactly those. At most one statement
// of a kernel brings races, since the pre-filter could hide a miss behind any other suspicion.

#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include "tests/emulator/runtime/races/plain_model.hpp"
#include "tests/support/first_seed.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test::model {
namespace {

constexpr int kBytes = 4096;

enum class Language : std::uint8_t { OpenCL, Ptx };

/// What an atomic on data publishes would depend on the schedule, so a kernel has either those or messages.
enum class Style : std::uint8_t { Atomics, Messages };

struct Kernel {
  std::array<Space, 2> spaces{Space(true), Space(false)};
  Races races;
  std::string body;
  int barriers = 0;
  int named_barriers = 0;
  unsigned line = 1;
};

Items items_in(int first, int count) {
  Items items(count);
  std::iota(items.begin(), items.end(), first);
  return items;
}

class Generator {
 public:
  Generator(std::uint64_t seed, Language language, Style style)
      : seed_(seed), is_ptx_(language == Language::Ptx), has_messages_(style == Style::Messages) {
    bool may_race = below(3) != 0;
    const int statements = 10 + below(50);
    for (int index = 0; index < statements; ++index) {
      const Kernel before = kernel_;
      statement();
      if (kernel_.races != before.races && (2 * index < statements || !std::exchange(may_race, false)))
        kernel_ = before;
    }
  }

  /// Groups beyond the model's do nothing.
  [[nodiscard]] std::string source() const {
    if (!is_ptx_) {
      return fmt::format(
          "kernel void k(global uchar* g, global atomic_int* flags, global uint* out) {{ local uint4 "
          "own[{}]; "
          "local uchar* l = (local uchar*)own; uint id = get_global_id(0), sum = 0; if (get_group_id(0) > 1) "
          "return;\n"
          "{}out[id] = sum; }}",
          kBytes / 16, kernel_.body);
    }
    return fmt::format(
        ".version 8.0 .target sm_80 .address_size 64 .entry k(.param .u64 g, .param .u64 flags, .param .u64 "
        "out) {{ "
        ".shared .align 16 .b8 own[{}]; .reg .b64 %g, %l, %flags, %out, %a; .reg .b32 %id, %t, %v, %w, %x, "
        "%y, %sum; "
        ".reg .pred %p; ld.param.u64 %g, [g]; ld.param.u64 %flags, [flags]; ld.param.u64 %out, [out]; "
        "mov.u64 %l, own; "
        "mov.u32 %t, %tid.x; mov.u32 %v, %ctaid.x; mad.lo.u32 %id, %v, {}, %t; mov.u32 %sum, 0; "
        "setp.gt.u32 %p, %v, 1; @%p ret;\n{}mad.wide.u32 %a, %id, 4, %out; st.global.u32 [%a], %sum; ret; }}",
        kBytes, kGroup, kernel_.body);
  }

  [[nodiscard]] const Races& races() const { return kernel_.races; }

 private:
  int below(int limit) { return static_cast<int>(split_mix(seed_, draws_++) % limit); }

  /// Much happens among a few work-items, so that it often matters.
  int some_item() { return std::array{0, 1, 9, 33, 64, 100}[below(6)]; }
  Scope some_scope() {
    if (below(2) == 0) return InDevice;
    return is_ptx_ ? InGroup : static_cast<Scope>(below(2));
  }
  int some_flags() { return is_ptx_ || below(2) == 0 ? 3 : below(4); }

  [[nodiscard]] std::string_view name_of(Scope scope) const {
    if (is_ptx_) return scope == InDevice ? "gpu" : "cta";
    return std::array{"memory_scope_sub_group", "memory_scope_work_group", "memory_scope_device"}[scope];
  }

  /// Adds code that these work-items run.
  void emit(int first, int count, const std::string& code) {
    if (count == kItems) {
      kernel_.body += code;
    } else if (is_ptx_) {
      kernel_.body +=
          fmt::format("sub.u32 %t, %id, {0}; setp.ge.u32 %p, %t, {1}; @%p bra L{3}; {2} L{3}: ", first, count,
                      code, ++labels_);
    } else {
      kernel_.body += fmt::format("if (id - {} < {}) {{ {} }} ", first, count, code);
    }
  }

  void for_spaces(int flags, const std::function<void(Space&)>& action) {
    for (const int space : {0, 1}) {
      if ((flags >> space & 1) != 0) action(kernel_.spaces[space]);
    }
  }

  void statement() {
    ++kernel_.line;
    const int choice = below(20);
    if (choice == 0) {
      barrier();
    } else if (choice < 3) {
      warp_barrier();
    } else if (choice == 3 && is_ptx_ && kernel_.named_barriers < 15) {
      named_barrier();
    } else if (choice < 7 && has_messages_) {
      fence();
    } else if (choice < 11 && has_messages_) {
      message();
    } else {
      access();
    }
    kernel_.body += "\n";
  }

  void barrier() {
    const int flags = some_flags();
    emit(0, kItems, is_ptx_ ? "bar.sync 0;" : fmt::format("barrier({});", flags));
    ++kernel_.barriers;
    for (const int first : {0, kGroup})
      for_spaces(flags, [&](Space& space) { space.barrier(items_in(first, kGroup)); });
  }

  void warp_barrier() {
    const int flags = some_flags();
    const int count = is_ptx_ && below(2) == 0 ? 2 << below(4) : kWarp;
    const int first = count == kWarp ? some_item() / kWarp * kWarp : some_item() / 16 * 16 + below(2);
    emit(first, count,
         is_ptx_ ? fmt::format("bar.warp.sync {};", UINT32_MAX >> (kWarp - count) << first % kWarp)
                 : fmt::format("sub_group_barrier({});", flags));
    for_spaces(flags, [&](Space& space) { space.meet(items_in(first, count), items_in(first, count)); });
  }

  void named_barrier() {
    const int number = ++kernel_.named_barriers;
    const int waiter = below(kItems / kWarp) * kWarp;
    emit(waiter ^ kWarp, kWarp, fmt::format("bar.arrive {}, {};", number, kGroup));
    emit(waiter, kWarp, fmt::format("bar.sync {}, {};", number, kGroup));
    for_spaces(3, [&](Space& space) {
      space.meet(items_in(waiter / kGroup * kGroup, kGroup), items_in(waiter, kWarp));
    });
  }

  void fence() {
    const int flags = some_flags();
    const Scope scope = some_scope();
    const int count = below(4) == 0 ? kWarp : 1;
    const int first = some_item() / count * count;
    emit(first, count,
         is_ptx_
             ? fmt::format("fence.acq_rel.{};", name_of(scope))
             : fmt::format("atomic_work_item_fence({}, memory_order_acq_rel, {});", flags, name_of(scope)));
    for (const int item : items_in(first, count))
      for_spaces(flags, [&](Space& space) { space.fence(item, scope); });
  }

  void message() {
    const int from = some_item();
    const int to = some_item();
    const bool is_volatile = below(4) == 0;
    const bool releases = !is_volatile && below(3) != 0;
    const bool acquires = !is_volatile && below(3) != 0;
    const Scope sent = is_volatile ? InDevice : some_scope();
    const Scope received = is_volatile ? InDevice : some_scope();
    const std::string_view release = releases ? "release" : "relaxed";
    const std::string_view acquire = acquires ? "acquire" : "relaxed";
    const unsigned line = kernel_.line;
    if (is_ptx_) {
      const auto form = [&](std::string_view order, Scope scope) {
        return is_volatile ? "volatile" : fmt::format("{}.{}", order, name_of(scope));
      };
      emit(from, 1, fmt::format("st.{}.global.u32 [%flags+{}], 1;", form(release, sent), 4 * line));
      emit(to, 1,
           fmt::format("W{0}: ld.{1}.global.u32 %v, [%flags+{2}]; setp.eq.u32 %p, %v, 0; @%p bra W{0};", line,
                       form(acquire, received), 4 * line));
    } else if (is_volatile) {
      emit(from, 1, fmt::format("((volatile global int*)flags)[{}] = 1;", line));
      emit(to, 1, fmt::format("while (!((volatile global int*)flags)[{}]) {{}}", line));
    } else {
      emit(from, 1,
           fmt::format("atomic_store_explicit(flags + {}, 1, memory_order_{}, {});", line, release,
                       name_of(sent)));
      emit(to, 1,
           fmt::format("while (!atomic_load_explicit(flags + {}, memory_order_{}, {})) {{}}", line, acquire,
                       name_of(received)));
    }
    if (!includes(std::min(sent, received), from, to)) kernel_.races[{line, line}] = Error;
    for_spaces(3,
               [&](Space& space) { space.message(from, releases, to, acquires, std::min(sent, received)); });
  }

  [[nodiscard]] std::string in_opencl(const Access& access, int space, const std::string& index) const {
    const std::map<int, std::string_view> types{{1, "uchar"}, {2, "ushort"}, {4, "uint"}, {16, "uint4"}};
    const std::string element = fmt::format(
        "(({} {} {}*){})[{}]", access.is_volatile ? "volatile" : "", space == 0 ? "local" : "global",
        access.is_atomic ? "atomic_uint" : types.at(access.end), space == 0 ? "l" : "g", index);
    if (access.is_atomic)
      return fmt::format("atomic_fetch_add_explicit(&{}, 1, memory_order_relaxed, {});", element,
                         name_of(access.scope));
    if (access.writes) return fmt::format("{} = ({})(id * 0x1010101);", element, types.at(access.end));
    return fmt::format(access.end == 16 ? fmt::runtime("sum += all({} == 1);") : fmt::runtime("sum += {};"),
                       element);
  }

  [[nodiscard]] std::string in_ptx(const Access& access, int space) const {
    const std::string_view place = space == 0 ? "shared" : "global";
    const std::string form = fmt::format("{}{}.{}", access.is_volatile ? "volatile." : "", place,
                                         access.end == 16 ? "v4.u32" : fmt::format("u{}", 8 * access.end));
    if (access.is_atomic) return fmt::format("red.{}.{}.add.u32 [%a], 1;", name_of(access.scope), place);
    if (access.writes)
      return fmt::format("mul.lo.u32 %v, %id, 0x1010101; st.{} [%a], {};", form,
                         access.end == 16 ? "{%v, %v, %v, %v}" : "%v");
    return fmt::format("ld.{} {}, [%a]; add.u32 %sum, %sum, %v;", form,
                       access.end == 16 ? "{%v, %w, %x, %y}" : "%v");
  }

  void access() {
    const int space = below(2);
    const bool is_atomic = !has_messages_ && below(4) == 0;
    const int size = is_atomic ? 4 : std::array{1, 2, 4, 4, 4, 4, 16}[below(7)];
    Access access{kernel_.line,
                  0,
                  0,
                  size,
                  is_atomic || below(2) == 0,
                  is_atomic,
                  !is_atomic && size == 4 && below(6) == 0,
                  some_scope()};
    const int count = std::array{1, 1, 1, 2, 16, kWarp, kItems}[below(7)];
    const int first = some_item() / count * count;
    // Each work-item's own element, a neighbour's, or one that sixteen share.
    const int shift = below(4) == 0 ? 4 : 0;
    const int flip = count == 1 ? first ^ some_item() : std::array{0, 0, 0, 1, kWarp}[below(5)];
    if (is_ptx_) {
      emit(first, count,
           fmt::format("xor.b32 %t, %id, {}; shr.u32 %t, %t, {}; mad.wide.u32 %a, %t, {}, {}; {}", flip,
                       shift, size, space == 0 ? "%l" : "%g", in_ptx(access, space)));
    } else {
      emit(first, count, in_opencl(access, space, fmt::format("(id ^ {}) >> {}", flip, shift)));
    }
    for (const int item : items_in(first, count)) {
      access.item = item;
      access.start = ((item ^ flip) >> shift) * size;
      access.end = access.start + size;
      kernel_.spaces[space].access(access, kernel_.barriers, kernel_.races);
    }
  }

  std::uint64_t seed_;
  bool is_ptx_;
  bool has_messages_;
  std::uint64_t draws_ = 0;
  int labels_ = 0;
  Kernel kernel_;
};

Verdict worst_of(const Races& races) { return std::ranges::max(races | std::views::values); }

/// With the model's verdicts. A finding must have the severity of its worst pair.
Races races_in(const KernelRun& run, const Races& expected) {
  Races found;
  for (const Finding& finding : run.report.findings) {
    EXPECT_EQ(finding.kind, FindingKind::DataRace) << run.text();
    Races own;
    for (const Note& other : finding.related) {
      const std::pair<unsigned, unsigned> lines = std::minmax(finding.where.line, other.where.line);
      if (!other.where.file.empty()) own[lines] = expected.contains(lines) ? expected.at(lines) : Error;
    }
    if (worst_of(own) != Either) {
      EXPECT_EQ(finding.severity == Severity::Error, worst_of(own) == Error) << run.text();
    }
    found.merge(own);
  }
  return found;
}

class RaceModel : public testing::TestWithParam<std::tuple<Language, Style, int>> {};

TEST_P(RaceModel, NamesTheSamePairsOfLines) {
  const auto [language, style, batch] = GetParam();
  constexpr int kKernels = 24;
  int racy = 0;
  for (int index = 0; index < kKernels; ++index) {
    const Generator generator(first_seed() + batch * kKernels + index, language, style);
    RunSettings settings{.backend_options = {.checks = {.uninit = false}, .threads = 1U + index % 3}};
    if (language == Language::Ptx) settings.file_name = "kernel.ptx";
    if (language == Language::OpenCL) settings.options = "-cl-std=CL3.0";
    if (index % 4 == 0) settings.backend_options.seed = index;
    if (index % 4 == 1) settings.backend_options.lanes = 4U << index % 3;
    // A launch with more groups runs on several threads, and the largest has its races named from a sample.
    const int items = std::array{kItems, 16 * kItems, 256 * kItems}[index / 4 % 3];
    const KernelRun run = run_kernel(
        generator.source(), fmt::format("{}/{}", items, kGroup),
        fmt::format("g=uchar[{}]:fill=0 flags=int[64]:fill=0 out=uint[{}]", kBytes, kItems), settings);
    Races found = races_in(run, generator.races());
    // A sample names some race at each line, though not with every other line.
    if (items == 256 * kItems && !found.empty() && std::ranges::includes(generator.races(), found) &&
        worst_of(found) >= std::min(worst_of(generator.races()), Either))
      found = generator.races();
    ASSERT_EQ(found, generator.races()) << "kernel " << index << "\n"
                                        << generator.source() << "\n"
                                        << run.text();
    racy += found.empty() ? 0 : 1;
  }
  EXPECT_THAT(racy, AllOf(testing::Gt(0), testing::Lt(kKernels)));
}

INSTANTIATE_TEST_SUITE_P(Random, RaceModel,
                         testing::Combine(testing::Values(Language::OpenCL, Language::Ptx),
                                          testing::Values(Style::Atomics, Style::Messages),
                                          testing::Range(0, 2)));

}  // namespace
}  // namespace kernscope::core::test::model
