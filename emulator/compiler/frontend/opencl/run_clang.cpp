#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <mutex>

#include "emulator/compiler/frontend/opencl/declarations.hpp"
#include "emulator/compiler/frontend/opencl/steps.hpp"
#include "model/source/build_options.hpp"
#include "model/support/files.hpp"
#include "model/support/mapped.hpp"

extern "C" const char kernscope_opencl_base_header_begin[];  // NOLINT(modernize-avoid-c-arrays)

namespace kernscope::core::emulator::opencl {
namespace {

constexpr const char* kHeaderFolder = "/kernscope-builtin";

constexpr const char* kExtensions =
    "-cl-ext=-all,+cl_khr_fp64,+cl_khr_fp16,+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,"
    "+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_"
    "atomics,"
    "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+__opencl_c_fp64,+__opencl_c_int64,"
    "+__opencl_c_generic_address_space,+__opencl_c_program_scope_global_variables,"
    "+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,+__opencl_c_atomic_scope_device,"
    "+__opencl_c_atomic_scope_all_devices,+__opencl_c_work_group_collective_functions,"
    "+__opencl_c_images,+__opencl_c_read_write_images,+__opencl_c_3d_image_writes,+cl_khr_3d_image_writes,"
    "+__opencl_c_subgroups,+cl_khr_subgroups";

std::vector<std::string> clang_arguments(const ProgramSource& source) {
  std::vector<std::string> arguments{
      // This target's calling convention is the one that libclc was built for. Kernels must not see it.
      "-triple", "nvptx64--", "-U__NVPTX__", "-U__PTX__", "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1",
      "-cl-std=CL1.2", kExtensions, "-finclude-default-header", "-fdeclare-opencl-builtins",
      "-internal-isystem", kHeaderFolder,
      // -O2 keeps the bodies of inline functions and the lifetimes of variables; nothing is optimised yet.
      "-O2", "-disable-llvm-passes", "-relaxed-aliasing", "-discard-value-names", "-debug-info-kind=limited",
      "-dwarf-version=5", "-fdebug-compilation-dir=.", "-disable-pragma-debug-crash", "-ferror-limit", "20",
      // Drivers are built on older compilers, for which these are only warnings.
      "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int"};
  for (std::string& option : opencl_build_options(source)) {
    // The checks need unoptimised code with debug information, whatever the user asks for.
    const bool overruled = option == "-cl-opt-disable" || option == "-g" || option.starts_with("-O");
    const bool unknown_to_clang = option == "-cl-denorms-are-zero" || option == "-cl-no-subgroup-ifp";
    if (!overruled && !unknown_to_clang) arguments.push_back(std::move(option));
  }
  // A translation's lines are the user's, but its columns are not.
  if (source.translated_from) arguments.emplace_back("-gno-column-info");
  const std::string path = source.path.string();
  arguments.insert(arguments.end(), {"-x", "cl", path.starts_with('-') ? "./" + path : path});
  return arguments;
}

/// The machine's files, decoded as every other text is.
class DecodedFiles : public llvm::vfs::ProxyFileSystem {
 public:
  explicit DecodedFiles(FilesSeen& seen) : ProxyFileSystem(llvm::vfs::getRealFileSystem()), seen_(seen) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    seen_.note(path.str());
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const auto found = status(path);
    if (!found || !found->isRegularFile()) return ProxyFileSystem::openFileForRead(path);
    // By its identity, so that #pragma once knows it under any name.
    const std::string key =
        fmt::format("/{}-{}", found->getUniqueID().getDevice(), found->getUniqueID().getFile());
    try {
      if (!texts_.exists(key))
        texts_.addFile(key, 0, llvm::MemoryBuffer::getMemBufferCopy(read_text(path.str())));
    } catch (const InputError&) {
      return ProxyFileSystem::openFileForRead(path);  // Clang says what is wrong with it, at the #include.
    }
    return llvm::vfs::File::getWithPath(texts_.openFileForRead(key), path);
  }

 private:
  FilesSeen& seen_;
  llvm::vfs::InMemoryFileSystem texts_;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_for(const ProgramSource& source, FilesSeen& seen) {
  auto embedded = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  embedded->addFile(llvm::Twine(kHeaderFolder) + "/opencl-c-base.h", 0,
                    llvm::MemoryBuffer::getMemBuffer(kernscope_opencl_base_header_begin));
  for (const auto& [path, text] : source.files)
    embedded->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  auto files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<DecodedFiles>(seen));
  files->pushOverlay(embedded);
  return files;
}

class CompileAction : public clang::EmitLLVMOnlyAction {
 public:
  explicit CompileAction(ProgramIR& program) : EmitLLVMOnlyAction(program.context.get()), program_(program) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(
        make_declaration_reader(program_));  // First: it annotates what the next one compiles.
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

 private:
  ProgramIR& program_;
};

/// A source that crashes Clang must not take the caller with it.
bool survives(llvm::function_ref<void()> compile) {
  static std::mutex handlers;  // They belong to the whole process, and are in place only meanwhile.
  const std::scoped_lock lock(handlers);
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafely(compile);
  llvm::CrashRecoveryContext::Disable();
  return survived;
}

}  // namespace

void run_clang(const ProgramSource& source, ProgramIR& program, FilesSeen& files) {
  const std::vector<std::string> arguments = clang_arguments(source);
  const auto pointers = mapped(arguments, [](const std::string& argument) { return argument.c_str(); });

  llvm::raw_string_ostream log(program.log);
  clang::DiagnosticOptions log_options;
  log_options.ShowLineNumbers = true;
  clang::TextDiagnosticPrinter printer(log, log_options);
  clang::DiagnosticsEngine option_errors(clang::DiagnosticIDs::create(), log_options, &printer, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, option_errors)) {
    throw CompileError(source.path.string(), program.log);
  }
  invocation->getPreprocessorOpts().addRemappedFile(
      arguments.back(), llvm::MemoryBuffer::getMemBufferCopy(source.text).release());
  const bool survived = survives([&] {
    clang::CompilerInstance compiler(invocation);
    compiler.createVirtualFileSystem(files_for(source, files));
    compiler.createDiagnostics(&printer, false);
    compiler.setVerboseOutputStream(llvm::nulls());
    CompileAction action(program);
    if (compiler.ExecuteAction(action)) program.module = action.takeModule();
  });
  if (!survived) {
    std::ignore = program.context.release();  // Leaked, since what Clang left in it cannot be trusted.
    if (printer.getNumErrors() == 0) log << source.path.string() << ": error: Clang crashed on this source\n";
  }
  if (!program.module) throw CompileError(source.path.string(), program.log);
}

}  // namespace kernscope::core::emulator::opencl
