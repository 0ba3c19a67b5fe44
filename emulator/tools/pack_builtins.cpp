// A build tool: pack_builtins CORRECTIONS.bc NVPTX.bc AMDGCN.bc OUTPUT
//
// libclc's nvptx64 build is portable code, but has no half functions; its amdgcn build supplies those.
// Our corrections replace functions of the same name, and reach the originals as libclc_NAME.

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include <fstream>

#include "emulator/compiler/frontend/opencl/mangled_name.hpp"
#include "emulator/compiler/ir/define_behaviour.hpp"
#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/ir/reachable.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

using ModulePointer = std::unique_ptr<llvm::Module>;

ModulePointer load(const std::string& path, llvm::LLVMContext& context) {
  llvm::SMDiagnostic error;
  ModulePointer module = llvm::parseIRFile(path, error, context);
  if (!module) throw std::runtime_error(path + ": " + error.getMessage().str());
  while (!module->named_metadata_empty()) module->named_metadata_begin()->eraseFromParent();
  return module;
}

void link_into(llvm::Module& library, ModulePointer more) {
  more->setTargetTriple(library.getTargetTriple());
  more->setDataLayout(library.getDataLayout());
  if (llvm::Linker::linkModules(library, std::move(more)))
    throw std::runtime_error("the libraries do not link");
}

/// The front end writes these itself, so that their accesses are checked.
bool is_lowered_directly(llvm::StringRef base) {
  return llvm::any_of(std::array{"async_", "atom", "get_", "prefetch", "vload", "wait_"},
                      [&](const char* prefix) { return base.starts_with(prefix); }) ||
         (base.starts_with("vstore") && !base.contains("_rt"));
}

bool is_public(const llvm::Function& function) {
  const MangledName name(function.getName());
  return !function.isDeclaration() && !function.hasLocalLinkage() && !name.parameters.empty() &&
         !name.base.starts_with("__") && !name.base.starts_with("libclc_") && !is_lowered_directly(name.base);
}

/// These only move bits and components about, which the checks follow best by seeing their code.
bool is_transparent(const llvm::Function& function) {
  if (function.hasLocalLinkage()) return false;
  const llvm::StringRef base = MangledName(function.getName()).base;
  if (base.starts_with("convert_") && !base.contains("_sat")) {
    return function.getReturnType()->isIntOrIntVectorTy() &&
           function.getArg(0)->getType()->isIntOrIntVectorTy();
  }
  return llvm::is_contained(
      {"all", "any", "bitselect", "cross", "dot", "rotate", "select", "shuffle", "shuffle2", "upsample"},
      base);
}

ModulePointer half_functions(const llvm::Module& amdgcn, const llvm::Module& library) {
  std::vector<const llvm::GlobalValue*> roots;
  for (const llvm::Function& function : amdgcn) {
    const MangledName name(function.getName());
    const bool uses_half =
        name.parameters.contains("Dh") || name.base.starts_with("convert_half") || name.base == "nan";
    const bool private_overload = name.parameters.contains("U3AS5");
    if (is_public(function) && uses_half && !private_overload &&
        library.getFunction(function.getName()) == nullptr) {
      roots.push_back(&function);
    }
  }
  return extract(amdgcn, roots);
}

void apply_corrections(llvm::Module& library, ModulePointer corrections) {
  for (const llvm::Function& function : *corrections) {
    llvm::Function* original = library.getFunction(function.getName());
    if (!is_public(function) || original == nullptr) continue;
    const MangledName name(function.getName());
    const std::string base = "libclc_" + name.base.str();
    original->setName("_Z" + std::to_string(base.size()) + base + name.parameters.str());
  }
  link_into(library, std::move(corrections));
}

std::string shard_bitcode(const llvm::Module& library, llvm::ArrayRef<const llvm::GlobalValue*> roots) {
  const ModulePointer shard = extract(library, roots);
  for (llvm::Function& function : *shard) {
    if (function.isTargetIntrinsic()) throw std::runtime_error("a builtin calls " + function.getName().str());
    function.setVisibility(llvm::GlobalValue::DefaultVisibility);
    define_behaviour(function);
    if (function.isIntrinsic() || is_transparent(function)) continue;
    mark_opaque(function);
    if (MangledName(function.getName()).base.ends_with("normalize")) mark_mixing_components(function);
    // Reading constant tables is no effect, so a call whose result is unused can go before it is compiled.
    if (llvm::none_of(function.args(),
                      [](const llvm::Argument& argument) { return argument.getType()->isPointerTy(); })) {
      function.setDoesNotAccessMemory();
      function.setWillReturn();
    }
  }
  if (llvm::verifyModule(*shard, &llvm::errs()))
    throw std::runtime_error("a part of the library is not valid IR");
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*shard, stream);
  return bitcode;
}

void pack(const std::vector<std::string>& paths) {
  llvm::LLVMContext context;
  const ModulePointer library = load(paths.at(1), context);
  link_into(*library, half_functions(*load(paths.at(2), context), *library));
  apply_corrections(*library, load(paths.at(0), context));

  std::vector<std::vector<const llvm::GlobalValue*>> shards(kLibraryShards);
  for (const llvm::Function& function : *library) {
    if (is_public(function)) shards[shard_of(function.getName())].push_back(&function);
  }
  std::vector<std::uint64_t> offsets{(kLibraryShards + 1) * sizeof(std::uint64_t)};
  std::string contents;
  for (const auto& roots : shards) {
    contents += shard_bitcode(*library, roots);
    offsets.push_back(offsets.front() + contents.size());
  }
  std::ofstream output(paths.at(3), std::ios::binary);
  output.write(reinterpret_cast<const char*>(offsets.data()), static_cast<std::streamsize>(offsets.front()));
  if (!(output << contents).flush()) throw std::runtime_error("cannot write " + paths.at(3));
}

}  // namespace
}  // namespace kernscope::core::emulator::opencl

int main(int argc, char** argv) {
  try {
    kernscope::core::emulator::opencl::pack({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    llvm::errs() << "pack_builtins: " << error.what() << '\n';
    return 1;
  }
}
