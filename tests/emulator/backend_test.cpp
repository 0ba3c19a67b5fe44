// The Backend interface, used directly.

#include <array>

#include "emulator/host/host_access.hpp"
#include "library/session/run/backends.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

BufferDescription longs(const std::string& name, std::uint64_t count) {
  return {name, {{Scalar::I64}, {count}}};
}

class AnyBackend : public testing::TestWithParam<const char*> {};

TEST_P(AnyBackend, RunsCommandsThroughHandles) {
  if (std::string(GetParam()) == "opencl") SKIP_WITHOUT_OPENCL();
  const auto backend = open_backend(GetParam());
  const BuiltProgram program =
      backend->build({"memory.cl", "kernel void twice(global long* x) { x[get_global_id(0)] *= 2; }"});
  ASSERT_EQ(program.kernels.size(), 1U);
  EXPECT_EQ(program.kernels[0].parameters.at(0).type, ElementType{Scalar::I64});
  const BufferHandle buffer = backend->create_buffer(longs("x", 3));
  std::array<std::int64_t, 2> values{3, 4};
  backend->write(buffer, 8, std::as_bytes(std::span(values)));
  const Launch launch{
      program.handle, "twice", {.global = {1, 1, 1}, .offset = {2, 0, 0}}, {BufferArgument{buffer}}};
  const Outcome launched = backend->launch(launch);
  backend->read(buffer, 8, std::as_writable_bytes(std::span(values)));
  EXPECT_THAT(values, ElementsAre(3, 8));
  EXPECT_THAT(launched.findings, IsEmpty());

  EXPECT_THROW(backend->launch({program.handle, "twice", {}, {LocalArgument{4}}}), InputError);
  EXPECT_ANY_THROW(backend->write(buffer, 16, std::as_bytes(std::span(values))));
  backend->release(buffer);
  EXPECT_THROW(backend->launch(launch), InputError);
}

INSTANTIATE_TEST_SUITE_P(Each, AnyBackend, testing::Values("emulator", "opencl"));

TEST(Emulator, AStoredPointerOutlivesItsLaunchButNotItsBuffer) {
  const auto backend = open_backend("emulator");
  const ProgramHandle program = backend
                                    ->build({"memory.cl", R"(
    kernel void keep(global ulong* slot, global long* x) { *slot = (ulong)x; }
    kernel void use(global ulong* slot) { *(global long*)*slot = 1; })"})
                                    .handle;
  const BufferHandle slot = backend->create_buffer(longs("slot", 1));
  const BufferHandle target = backend->create_buffer(longs("target", 1));
  backend->launch({program, "keep", {}, {BufferArgument{slot}, BufferArgument{target}}});
  const Launch use{program, "use", {}, {BufferArgument{slot}}};
  EXPECT_THAT(backend->launch(use).findings, IsEmpty());
  backend->release(target);
  backend->create_buffer(longs("successor", 1));
  const Outcome dangling = backend->launch(use);
  ASSERT_EQ(dangling.findings.size(), 1U);
  EXPECT_THAT(dangling.findings[0].message, HasSubstr("released"));
  EXPECT_EQ(dangling.findings[0].sub_kind, SubKind::FreedPointer);
}

TEST(Emulator, SaysInFieldsWhatALaunchTouchedAndWhereItStrayed) {
  emulator::Emulator backend({});
  const ProgramHandle program =
      backend.build({"memory.cl", "kernel void k(global long* x, global long* y) { x[-1] = 1; }"}).handle;
  const BufferHandle first = backend.create_buffer(longs("first", 2));
  const BufferHandle second = backend.create_buffer(longs("second", 2));
  const emulator::LaunchResult result =
      backend.run({program, "k", {}, {BufferArgument{first}, BufferArgument{second}}}, {});
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_THAT(result.findings[0].access,
              testing::Optional(testing::FieldsAre(AccessKind::Write, "x", "first", -8, 8)));
  emulator::HostAccess host(backend);
  EXPECT_TRUE(result.usage_of(host.address_of(first)).written);
  EXPECT_FALSE(result.usage_of(host.address_of(second)).written);
}

}  // namespace

}  // namespace kernscope::core::test
