#include "emulator/compiler/frontend/ptx/frontend.hpp"

#include <fmt/format.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <future>

#include "emulator/compiler/cache/code_cache.hpp"
#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/scopes.hpp"
#include "emulator/compiler/frontend/ptx/steps.hpp"
#include "emulator/compiler/ir/debug_marks.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// A smaller one may be hand-written, and is read whole, so that a mistake anywhere in it is told at once.
constexpr std::size_t kLargeModuleBytes = 256 << 10;

constexpr std::string_view kHiddenByOptimiser =
    "an optimiser can hide unset variables, overruns of private and member arrays, and copies of "
    "never-written memory";

/// PTX is stepped by its own lines unless it describes its variables, and its source is at hand.
void choose_lines_to_step(Module& module) {
  const auto is_at_hand = [](const auto& file) {
    std::error_code ignored;
    return !cuda::is_system_header(file.second) && std::filesystem::is_regular_file(file.second, ignored);
  };
  if (!module.debug || !module.sections.contains(".debug_info") || llvm::none_of(module.files, is_at_hand))
    module.files.clear();
}

void adopt_parameters(KernelSignature& kernel, const SourceDeclarations& declarations) {
  const auto found = declarations.parameters.find(kernel.symbol);
  const auto fits = [](const Parameter& in_source, const Parameter& in_ptx) {
    return in_ptx.size == (in_source.kind == ParameterKind::Value ? in_source.size : sizeof(std::uint64_t));
  };
  if (found == declarations.parameters.end() || found->second.size() != kernel.parameters.size()) return;
  for (const auto [in_ptx, in_source] : llvm::zip(kernel.parameters, found->second)) {
    if (!fits(in_source, in_ptx)) continue;
    const std::string name = in_source.name.empty() ? in_ptx.name : in_source.name;
    in_ptx = in_source;
    in_ptx.name = name;
  }
}

/// Most registers are written once, before any read. Doing without their allocas leaves far less to inline.
void promote_simple_registers(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  const auto is_simple = [&](const llvm::AllocaInst& variable) {
    const auto is_store = [](const llvm::User* user) { return llvm::isa<llvm::StoreInst>(user); };
    if (variable.getAllocatedType()->isArrayTy() || !llvm::isAllocaPromotable(&variable) ||
        !held_parts(variable).empty() || llvm::count_if(variable.users(), is_store) != 1)
      return false;
    const auto* store = llvm::cast<llvm::StoreInst>(*llvm::find_if(variable.users(), is_store));
    return llvm::all_of(variable.users(), [&](const llvm::User* user) {
      return llvm::getLoadStoreType(user) == variable.getAllocatedType() &&
             (user == store || dominators.dominates(store, llvm::cast<llvm::Instruction>(user)));
    });
  };
  llvm::SmallVector<llvm::AllocaInst*> registers;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && is_simple(*variable)) registers.push_back(variable);
  }
  llvm::PromoteMemToReg(registers, dominators);
}

std::unique_ptr<ProgramIR> translate_ptx(const cuda::PtxProgram& ptx, const SourceDeclarations& declarations,
                                         const ProgramSource& source, Purpose purpose) {
  const bool debugs = purpose == Purpose::Debugging;
  auto program = std::make_unique<ProgramIR>();
  program->module = std::make_unique<llvm::Module>("", *program->context);
  program->module->setDataLayout("e-i64:64-i128:128-n8:16:32:64");
  program->provenance = ptx.module.debug ? Provenance::DebugPtx : Provenance::OptimisedPtx;
  program->log = ptx.log;
  program->kernels = ptx.kernels;
  for (KernelSignature& kernel : program->kernels) adopt_parameters(kernel, declarations);

  SourceBlocks blocks;
  if (debugs) program->source_map = std::make_shared<SourceMap>();
  if (debugs && !ptx.module.files.empty()) blocks = read_scopes(ptx.module, *program->source_map);
  ModuleScope module(ptx.module, declarations, *program);
  module.texts.add(source.path, source.text);
  for (const Function& function : ptx.module.functions) {
    if (function.is_defined && !function.outlined && function.alias_of.empty())
      translate_function(module, function, blocks);
  }
  program->has_recursion = remove_recursion(*program->module, debugs);
  for (llvm::Function& function : *program->module) {
    if (!function.isDeclaration()) promote_simple_registers(function);
  }
  return program;
}

/// A library's module has thousands of kernels, of which a program launches a few.
std::unique_ptr<ProgramIR> translate_on_demand(cuda::PtxProgram ptx, const ProgramSource& source,
                                               Purpose purpose) {
  packing::Writer inputs;
  inputs(pack(digest(ptx.text), source.path.string(), purpose));
  for (const auto& [index, path] : ptx.module.files) inputs(std::pair(path, cuda::is_system_header(path)));
  auto with = [ptx = std::move(ptx), path = source.path, purpose](const KernelSignature& kernel) {
    const cuda::PtxProgram part{.module = with_bodies(ptx.module, ptx.text, kernel.symbol),
                                .kernels = ptx.kernels};
    return translate_ptx(part, read_declarations(part.module), {path}, purpose);
  };
  std::unique_ptr<ProgramIR> program = with({});
  program->identity = digest(inputs.bytes);
  program->with_kernel = std::move(with);
  return program;
}

struct DebugBuild {
  SourceDeclarations declarations;
  std::unique_ptr<ProgramIR> program;  ///< Only if it is to be run, and can be.
};

bool wants_debug_build(const ProgramSource& source, Purpose purpose) {
  return purpose == Purpose::Checking && !insists_on_optimising(source);
}

DebugBuild build_for_checking(const ProgramSource& source, Purpose purpose) {
  const InCompiler inside;
  DebugBuild build;
  try {
    const cuda::PtxProgram ptx = load_debug_build(source, purpose);
    build.declarations = read_declarations(ptx.module);
    if (wants_debug_build(source, purpose))
      build.program = translate_ptx(ptx, build.declarations, source, purpose);
    return build;
  } catch (const InputError&) {
    return build;  // The build for the device says what is wrong, if it is wrong there too.
  }
}

/// Whether the device's build runs something that the other cannot: an optimiser removes dead code, and makes
/// a loop of some recursion.
bool runs_more(const ProgramIR& device, const ProgramIR& debug) {
  return (debug.has_recursion && !device.has_recursion) ||
         llvm::any_of(device.kernels, [&](const KernelSignature& kernel) {
           const KernelSignature* twin = find_named(debug.kernels, kernel.name);
           return twin == nullptr || (would_be_refused(debug, *twin) && !would_be_refused(device, kernel));
         });
}

/// The device's build gives the warnings and the needs of a launch, whichever build runs.
std::unique_ptr<ProgramIR> translate_cpp(const ProgramSource& source, Purpose purpose) {
  auto building = std::async(std::launch::async, build_for_checking, source, purpose);
  const cuda::PtxProgram ptx = cuda::load_program(source);
  DebugBuild debug = building.get();
  const auto translate_for_device = [&] {
    // The two builds lay out their functions differently, so only what lies outside those carries over.
    SourceDeclarations declarations = read_declarations(ptx.module);
    declarations.variables.merge(debug.declarations.variables);
    declarations.parameters.merge(debug.declarations.parameters);
    return translate_ptx(ptx, declarations, source, purpose);
  };
  const auto is_refused = [&](const KernelSignature& kernel) {
    return would_be_refused(*debug.program, kernel);
  };
  if (!debug.program || debug.program->has_recursion || llvm::any_of(debug.program->kernels, is_refused)) {
    std::unique_ptr<ProgramIR> device = translate_for_device();
    if (!debug.program || runs_more(*device, *debug.program)) {
      if (!ptx.module.debug && wants_debug_build(source, purpose)) {
        device->note =
            fmt::format("{} can be run only as optimised code; {}", source.path.string(), kHiddenByOptimiser);
      }
      return device;
    }
  }
  ProgramIR& program = *debug.program;
  program.log = ptx.log;
  program.stands_in_for_optimised = !ptx.module.debug;
  for (KernelSignature& kernel : program.kernels) {
    mark_cached_parameters(kernel, ptx.module);
    const KernelSignature* twin = find_named(ptx.kernels, kernel.name);
    if (twin != nullptr)
      std::tie(kernel.local_bytes, kernel.constant_bytes) = std::tie(twin->local_bytes, twin->constant_bytes);
  }
  return std::move(debug.program);
}

}  // namespace

std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose) {
  const bool is_cpp = language_of(source.path) == Language::CudaCpp;
  if (is_cpp && purpose != Purpose::Debugging) return translate_cpp(source, purpose);
  const bool is_large = source.text.size() > kLargeModuleBytes && purpose != Purpose::Debugging;
  cuda::PtxProgram ptx =
      is_cpp ? load_debug_build(source, purpose)
             : cuda::load_program(source, is_large ? Bodies::OutlinedUnlessDebug : Bodies::Whole);
  if (purpose == Purpose::Debugging && !is_cpp) choose_lines_to_step(ptx.module);
  const bool is_optimised = !ptx.module.debug;
  std::unique_ptr<ProgramIR> program =
      is_large && is_optimised ? translate_on_demand(std::move(ptx), source, purpose)
                               : translate_ptx(ptx, read_declarations(ptx.module), source, purpose);
  if (is_optimised)
    program->note =
        fmt::format("if this PTX comes from CUDA C++, build it with -G to find more: {}", kHiddenByOptimiser);
  return program;
}

}  // namespace kernscope::core::emulator::ptx
