#include "tests/emulator/runtime/matrix/run_family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tests/emulator/runtime/matrix/operands.hpp"

namespace kernscope::core::test::matrix {
namespace {

/// So many regions fit in shared memory.
constexpr std::size_t kFormsInKernel = 16;

constexpr std::string_view kHead = R"(.version 8.7
.target sm_90
.address_size 64
.visible .entry forms(.param .u64 memory) {{
.reg .b32 %b32_<40>, %lane, %block, %copied;
.reg .f32 %f32_<40>;
.reg .f64 %f64_<40>;
.reg .b64 %regions, %mirror, %base, %at, %row;
.reg .pred %more;
mov.u32 %lane, %tid.x;
mov.u32 %block, %ctaid.x;
ld.param.u64 %regions, [memory];
mad.wide.u32 %regions, %block, {}, %regions;
)";

std::string copy_code(bool to_shared, std::size_t bytes) {
  const std::string global = "global.v4.b32";
  const std::string shared = "shared.v4.b32";
  return fmt::format(R"(bar.sync 0;
shl.b32 %copied, %lane, 4;
copy_{0}:
mad.wide.u32 %at, %copied, 1, {1};
ld.{2} {{%b32_0, %b32_1, %b32_2, %b32_3}}, [%at];
mad.wide.u32 %at, %copied, 1, {3};
st.{4} [%at], {{%b32_0, %b32_1, %b32_2, %b32_3}};
add.u32 %copied, %copied, 512;
setp.lt.u32 %more, %copied, {5};
@%more bra copy_{0};
bar.sync 0;
)",
                     to_shared ? "in" : "out", to_shared ? "%regions" : "%mirror",
                     to_shared ? global : shared, to_shared ? "%mirror" : "%regions",
                     to_shared ? shared : global, bytes);
}

/// Each block is one trial of all the forms.
std::string kernel_for(const Family& family, std::span<const Form> forms) {
  const std::size_t bytes = forms.size() * family.region_bytes;
  std::string code = fmt::format(kHead, bytes);
  if (family.in_shared_memory)
    code += fmt::format(".shared .align 128 .b8 mirror[{}];\nmov.u64 %mirror, mirror;\n", bytes) +
            copy_code(true, bytes);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    code += fmt::format("add.u64 %base, {}, {};\n{}", family.in_shared_memory ? "%mirror" : "%regions",
                        i * family.region_bytes, forms[i].code);
  }
  return code + (family.in_shared_memory ? copy_code(false, bytes) : "") + "}\n";
}

void launch(Backend& backend, const std::string& kernel, unsigned blocks, std::span<std::uint32_t> memory) {
  const ProgramHandle program = backend.build({.path = "forms.ptx", .text = kernel}).handle;
  const BufferHandle buffer = backend.create_buffer({"memory", {{Scalar::U32}, {memory.size()}}});
  backend.write(buffer, 0, std::as_bytes(memory));
  const Geometry geometry{.global = {32 * blocks, 1, 1}, .local = Size3{32, 1, 1}};
  const Outcome outcome = backend.launch({program, "forms", geometry, {BufferArgument{buffer}}});
  if (!outcome.findings.empty()) throw std::runtime_error(outcome.findings.front().message);
  backend.read(buffer, 0, std::as_writable_bytes(memory));
  backend.release(buffer);
  backend.release(program);
}

}  // namespace

Digests run_family(const Family& family, Backend& backend) {
  Digests digests;
  const std::size_t region_words = family.region_bytes / 4;
  for (std::size_t first = 0; first < family.forms.size(); first += kFormsInKernel) {
    const auto forms =
        std::span(family.forms).subspan(first, std::min(kFormsInKernel, family.forms.size() - first));
    const std::size_t regions = family.trials * forms.size();
    std::vector<std::uint32_t> memory(regions * region_words);
    const auto region = [&](std::size_t i) {
      return std::span(memory).subspan(i * region_words, region_words);
    };
    for (std::size_t i = 0; i < regions; ++i)
      fill_region(forms[i % forms.size()], i / forms.size(), region(i));
    launch(backend, kernel_for(family, forms), family.trials, memory);
    for (std::size_t i = 0; i < regions; ++i) {
      std::uint64_t& digest = digests[forms[i % forms.size()].name];
      digest = digest_of(region(i), digest);
    }
  }
  return digests;
}

}  // namespace kernscope::core::test::matrix
