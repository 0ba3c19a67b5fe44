#include "tests/emulator/compiler/frontend/ptx/oracle/kernel_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/emulator/compiler/frontend/ptx/oracle/operands.hpp"

namespace kernscope::core::oracle {
namespace {

/// Larger kernels take LLVM longer for each form.
constexpr std::size_t kFormsInKernel = 48;

// Valid from ISA 1.4 on.
constexpr std::string_view kPrologue = R"(
.entry forms(.param .u64 operands, .param .u64 results, .param .u64 cells)
{{
.reg .b32 thread, index, word, half, alternate;
.reg .b64 in, out, offset, gcell, scell, ncell;
.reg .pred test;
cvt.u32.u16 thread, %tid.x;
cvt.u32.u16 index, %ctaid.x;
mad.lo.u32 index, index, {}, thread;
mul.wide.u32 offset, index, 8;
ld.param.u64 in, [operands];
add.u64 in, in, offset;
ld.param.u64 out, [results];
add.u64 out, out, offset;
)";

constexpr std::string_view kCells = R"(.shared .align 16 .b8 shared_cells[{1}];
ld.param.u64 gcell, [cells];
mad.wide.u32 gcell, index, {0}, gcell;
mov.u64 scell, shared_cells;
mad.wide.u32 scell, thread, {0}, scell;
)";

constexpr std::string_view kMasks = R"(and.b32 word, thread, 16;
shl.b32 half, 0xffff, word;
and.b32 word, thread, 1;
shl.b32 alternate, 0x55555555, word;
)";

std::string declaration(const std::string& name, unsigned bits) {
  return bits == 1 ? fmt::format(".reg .pred {};\n", name) : fmt::format(".reg .b{} {};\n", bits, name);
}

std::string load(const std::string& name, unsigned bits, std::size_t offset) {
  if (bits > 1) return fmt::format("ld.global.b{} {}, [in+{}];\n", bits, name, offset);
  return fmt::format("ld.global.b32 word, [in+{}];\nsetp.ne.b32 {}, word, 0;\n", offset, name);
}

std::string store(const std::string& name, unsigned bits, std::size_t offset) {
  if (bits > 1) return fmt::format("st.global.b{} [out+{}], {};\n", bits, offset, name);
  return fmt::format("selp.b32 word, 1, 0, {};\nst.global.b32 [out+{}], word;\n", name, offset);
}

}  // namespace

std::vector<Batch> make_batches(const std::vector<Form>& forms) {
  std::vector<Batch> batches;
  for (const Form& form : forms) {
    const auto fitting = std::ranges::find_if(batches, [&](const Batch& batch) {
      return batch.size() < kFormsInKernel && batch[0].header == form.header &&
             batch[0].operands == form.operands && batch[0].cases() == form.cases();
    });
    (fitting != batches.end() ? *fitting : batches.emplace_back()).push_back(form);
  }
  return batches;
}

std::string kernel_text(const Batch& batch) {
  const auto uses = [&](std::string_view name) {
    return std::ranges::any_of(batch,
                               [&](const Form& form) { return form.text.find(name) != std::string::npos; });
  };
  const std::size_t row_bytes = batch[0].cases() * sizeof(std::uint64_t);
  std::string text = std::string(batch[0].header) + fmt::format(kPrologue, kBlockSize);
  if (uses("cell")) text += fmt::format(kCells, kCellBytes, kCellBytes * kBlockSize);
  if (uses("ncell")) text += "cvta.shared.u64 ncell, scell;\n";
  if (uses("half") || uses("alternate")) text += kMasks;
  for (std::size_t i = 0; i < batch[0].operands.size(); ++i) {
    const std::string name = fmt::format("x{}", i);
    const unsigned bits = register_bits(batch[0].operands[i]);
    text += declaration(name, bits) + load(name, bits, i * row_bytes);
  }
  std::size_t row = 0;
  for (const Form& form : batch) {
    std::size_t operand = 0;
    std::string stores;
    const std::string code = replace_registers(form.text, [&](bool is_result, const std::string& kind) {
      if (!is_result) return fmt::format("x{}", operand++);
      std::string name = fmt::format("y{}", row);
      text += declaration(name, register_bits(kind));
      stores += store(name, register_bits(kind), row++ * row_bytes);
      return name;
    });
    text += fmt::format("{};\n{}", code, stores);
  }
  return text + "exit;\n}\n";
}

std::string replace_registers(
    std::string_view text, const std::function<std::string(bool is_result, const std::string& kind)>& name) {
  std::string replaced;
  for (std::size_t at = text.find_first_of("$="); at != std::string_view::npos;
       at = text.find_first_of("$=")) {
    const std::size_t end = std::min(text.find_first_of(" ,;.|}", at), text.size());
    replaced += text.substr(0, at);
    replaced += name(text[at] == '=', std::string(text.substr(at + 1, end - at - 1)));
    text.remove_prefix(end);
  }
  return replaced.append(text);
}

}  // namespace kernscope::core::oracle
