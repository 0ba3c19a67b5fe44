#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "emulator/compiler/frontend/ptx/dwarf/type_probes.hpp"
#include "emulator/compiler/frontend/ptx/steps.hpp"
#include "emulator/compiler/ir/primitives.hpp"
#include "model/source/build_options.hpp"
#include "model/source/included_files.hpp"
#include "model/support/shell_word.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Probe = std::string (*)(std::string_view);

/// Returns whether that changes anything.
bool add_probes(ProgramSource& source, Probe probe, bool in_headers) {
  bool changes = false;
  for (const IncludedFile& file : in_headers ? included_files(source) : std::vector<IncludedFile>()) {
    std::string text = probe(file.text);
    if (text == file.text) continue;
    source.files[file.path] = std::move(text);
    changes = true;
  }
  const std::string before = std::exchange(source.text, probe(source.text));
  return changes || before != source.text;
}

bool has_option(const ProgramSource& source, std::string_view option) {
  return llvm::is_contained(nvrtc_options(source), option);
}

/// Each word has a space before it.
std::string without_optimisation(const std::string& options) {
  std::string rest;
  bool is_value = false;
  for (const std::string& word : split_words(options)) {
    const bool is_dopt = word.starts_with("-dopt") || word.starts_with("--dopt");
    if (!std::exchange(is_value, is_dopt && word.ends_with("dopt")) && !is_dopt)
      rest += ' ' + shell_word(word);
  }
  return rest;
}

using Sizes = llvm::DenseMap<const llvm::Function*, std::uint64_t>;

/// With every call inlined. It saturates just above the limit, which also stands for a refusal.
std::uint64_t inlined_size(const llvm::Function& function, Sizes& sizes) {
  if (const auto known = sizes.find(&function); known != sizes.end()) return known->second;
  std::uint64_t size = sizes[&function] = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::Function* callee = callee_of(instruction);
    size += primitive_of(instruction) == Primitive::Refusal ? kMaxInstructions + 1 : 1;
    if (callee != nullptr && !is_opaque(*callee)) size += inlined_size(*callee, sizes);
  }
  return sizes[&function] = std::min(size, kMaxInstructions + 1);
}

}  // namespace

cuda::PtxProgram load_debug_build(ProgramSource source, Purpose purpose) {
  // The source must take the ways that it takes for a GPU.
  if (!has_option(source, "--device-debug"))
    source.options = "-G -U__CUDACC_DEBUG__" + without_optimisation(source.options);
  // A probe is placed by a rough reading of the source and may not compile, so there are fewer at each try.
  std::vector<ProgramSource> tries{source};
  const auto add_try = [&](ProgramSource probed, Probe probe, bool in_headers) {
    const bool changes = add_probes(probed, probe, in_headers);
    if (changes && (probed.text != tries.back().text || probed.files != tries.back().files))
      tries.push_back(std::move(probed));
  };
  add_try(source, with_type_probes, false);
  add_try(source, with_type_probes, true);
  if (purpose == Purpose::Debugging) add_try(tries.back(), with_bools_in_memory, false);
  for (;; tries.pop_back()) {
    try {
      cuda::PtxProgram program = cuda::load_program(tries.back());
      // The warnings would quote the probes.
      if (purpose == Purpose::Debugging && !program.log.empty() && tries.size() > 1)
        program.log = cuda::load_program(source).log;
      return program;
    } catch (const InputError&) {
      if (tries.size() == 1) throw;
    }
  }
}

bool insists_on_optimising(const ProgramSource& source) { return has_option(source, "--dopt=on"); }

bool would_be_refused(const ProgramIR& program, const KernelSignature& kernel) {
  Sizes sizes;
  return inlined_size(*program.module->getFunction(function_name(kernel)), sizes) > kMaxInstructions;
}

}  // namespace kernscope::core::emulator::ptx
