#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

using LibraryIl = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, LibraryIl, testing::Values("emulator", "opencl"),
                         [](const auto& which) { return std::string(which.param); });

constexpr const char* kDoubling = R"(il_ps_2_0
  dcl_resource_id(0)_type(2d,unnorm)
  dcl_output_generic o0
  sample_resource(0)_sampler(0) r0, v0
  iadd o0, r0, r0
  end)";

const ResourceFormat kFormat{type_of<int>(), 3, 2};

Resource numbered(const Backend& backend) {
  Resource resource = Resource::host_visible(kFormat, backend);
  std::iota(resource.host<int>().begin(), resource.host<int>().end(), 0);
  return resource;
}

/// Without the padding.
std::vector<int> rows_of(const Resource& resource) {
  const std::span<int> all = resource.host<int>();
  const std::uint64_t next = resource.pitch();
  return {all[0], all[1], all[2], all[next], all[next + 1], all[next + 2]};
}

TEST_P(LibraryIl, StagesHostVisibleResources) {
  const Resource in = numbered(backend());
  const Resource out = Resource::host_visible(kFormat, backend());
  const IlKernel doubling = IlKernel::from_text(kDoubling, backend()).bind("i0", in).bind("o0", out);
  EXPECT_THAT(doubling.registers(), ElementsAre("i0", "o0"));
  doubling();
  EXPECT_THAT(rows_of(out), ElementsAre(0, 2, 4, 128, 130, 132));
  EXPECT_EQ(out.host<int>()[3], 0);
  std::ranges::fill(in.host<int>(), 4);
  doubling.domain(1, 1, 2, 1)().wait();
  EXPECT_THAT(rows_of(out), ElementsAre(0, 2, 4, 128, 8, 8));
}

TEST_P(LibraryIl, KeepsDeviceOnlyResourcesBetweenRuns) {
  const Resource shown = numbered(backend());
  Resource from = Resource::device_only(kFormat, backend());
  Resource to = Resource::device_only(kFormat, backend());
  const IlKernel doubling = IlKernel::from_text(kDoubling, backend());
  copy(from, shown);
  copy(to, from);
  for (int step = 0; step < 3; ++step) {
    doubling.bind("i0", from).bind("o0", to)();
    std::swap(from, to);
  }
  copy(shown, from);
  from.free();
  EXPECT_THAT(rows_of(shown), ElementsAre(0, 8, 16, 512, 520, 528));
}

TEST_P(LibraryIl, TakesArraysAndScratch) {
  const Array<int> out = zeros<int>(4, backend());
  const IlKernel kernel = IlKernel::from_text(R"(il_ps_2_0
    dcl_output_generic o0
    ftoi r0, v0.x
    mov g[r0.x], r0
    iadd o0, g[r0.x], r0
    end)",
                                              backend());
  kernel.bind("o0", out).scratch("g[]", {type_of<std::array<int, 4>>(), 4})();
  EXPECT_THAT(out.get(), ElementsAre(0, 2, 4, 6));
}

TEST(LibraryIlErrors, NameTheRegisterOrResource) {
  const Backend backend("emulator");
  const IlKernel doubling = IlKernel::from_text(kDoubling, backend);
  const Resource resource = Resource::device_only(kFormat, backend);
  EXPECT_REFUSED(MissingArgumentError, doubling.bind("i0", resource)(), "'o0' is not bound");
  EXPECT_REFUSED(UnknownArgumentError, doubling.bind("cb0", resource), "unknown register 'cb0'");
  EXPECT_REFUSED(SizeError, doubling.bind("i0", resource).bind("o0", resource).domain(0, 0, 0, 1)(),
                 "at least 1");
  EXPECT_REFUSED(InputError, resource.host<int>(), "device-only");
  EXPECT_REFUSED(InputError, Resource::host_visible({type_of<double>(), 4}, backend), "not double");
  EXPECT_REFUSED(InputError, copy(resource, Resource::host_visible({type_of<int>(), 4}, backend)),
                 "cannot copy");
  EXPECT_REFUSED(InputError, IlKernel::from_text("il_ps_2_0\nkill r0\nend", backend), "text.il:2");
  resource.free();
  EXPECT_REFUSED(InputError, doubling.bind("i0", resource).bind("o0", resource)(), "has been freed");
}

}  // namespace
}  // namespace kernscope::test
