// The Backend interface, used directly.

#include <array>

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
  const QueueHandle queue = backend->create_queue();
  std::array<std::int64_t, 2> values{3, 4};
  backend->write(queue, buffer, 8, std::as_bytes(std::span(values)));
  const Launch launch{
      program.handle, "twice", {.global = {1, 1, 1}, .offset = {2, 0, 0}}, {BufferArgument{buffer}}};
  const EventHandle launched = backend->launch(queue, launch);
  backend->wait(backend->read(queue, buffer, 8, std::as_writable_bytes(std::span(values))));
  EXPECT_THAT(values, ElementsAre(3, 8));
  EXPECT_THAT(backend->wait(launched).findings, IsEmpty());

  EXPECT_THROW(backend->wait(launched), InputError);
  EXPECT_THROW(backend->launch(queue, {program.handle, "twice", {}, {LocalArgument{4}}}), InputError);
  EXPECT_ANY_THROW(backend->wait(backend->write(queue, buffer, 16, std::as_bytes(std::span(values)))));
  backend->release(buffer);
  EXPECT_THROW(backend->launch(queue, launch), InputError);
}

INSTANTIATE_TEST_SUITE_P(Each, AnyBackend, testing::Values("emulator", "opencl"));

TEST(Emulator, AStoredPointerOutlivesItsLaunchButNotItsBuffer) {
  const auto backend = open_backend("emulator");
  const ProgramHandle program = backend
                                    ->build({"memory.cl", R"(
    kernel void keep(global ulong* slot, global long* x) { *slot = (ulong)x; }
    kernel void use(global ulong* slot) { *(global long*)*slot = 1; })"})
                                    .handle;
  const QueueHandle queue = backend->create_queue();
  const BufferHandle slot = backend->create_buffer(longs("slot", 1));
  const BufferHandle target = backend->create_buffer(longs("target", 1));
  backend->wait(
      backend->launch(queue, {program, "keep", {}, {BufferArgument{slot}, BufferArgument{target}}}));
  const Launch use{program, "use", {}, {BufferArgument{slot}}};
  EXPECT_THAT(backend->wait(backend->launch(queue, use)).findings, IsEmpty());
  backend->release(target);
  backend->create_buffer(longs("successor", 1));
  const Outcome dangling = backend->wait(backend->launch(queue, use));
  ASSERT_EQ(dangling.findings.size(), 1U);
  EXPECT_THAT(dangling.findings[0].message, HasSubstr("released"));
}

}  // namespace
}  // namespace kernscope::core::test
