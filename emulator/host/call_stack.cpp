#include "emulator/host/call_stack.hpp"

#include <dlfcn.h>
#include <link.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <unwind.h>

#include <bit>
#include <filesystem>
#include <map>
#include <mutex>

#include "model/source/system_headers.hpp"

namespace kernscope::core::emulator {
namespace {

struct Call {
  SourceLocation line;
  std::string function;
};

/// A program's or a library's line tables.
class Lines {
 public:
  explicit Lines(const std::string& path) {
    auto opened = llvm::object::ObjectFile::createObjectFile(path);
    if (!opened) {
      llvm::consumeError(opened.takeError());
      return;
    }
    file_ = std::move(*opened);
    dwarf_ =
        llvm::DWARFContext::create(*file_.getBinary(), llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                   nullptr, "", llvm::consumeError, llvm::consumeError);
  }

  /// The inlined ones first.
  std::vector<Call> at(std::uint64_t address) {
    if (!dwarf_) return {};
    const llvm::DIInliningInfo frames = dwarf_->getInliningInfoForAddress(
        {address},
        {llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, llvm::DINameKind::LinkageName});
    std::vector<Call> calls;
    for (unsigned i = 0; i < frames.getNumberOfFrames(); ++i) {
      const llvm::DILineInfo& frame = frames.getFrame(i);
      const std::string file = std::filesystem::path(frame.FileName).lexically_normal();
      // Not in opencl.hpp, Thrust or the CUDA runtime's wrappers.
      if (frame.Line != 0 && !cuda::is_system_header(file))
        calls.push_back({{file, frame.Line, frame.Column}, frame.FunctionName});
    }
    return calls;
  }

 private:
  llvm::object::OwningBinary<llvm::object::ObjectFile> file_;
  std::unique_ptr<llvm::DWARFContext> dwarf_;
};

struct Frame {
  std::string module;  ///< Empty if it is ours or the loader's.
  std::vector<Call> calls;
};

bool is_our_cuda(const std::filesystem::path& library) {
  return library.filename().string().starts_with("libcuda") &&
         library.parent_path().lexically_normal().string().ends_with("/kernscope/cuda");
}

/// The ICD loader, under whatever name: a Python wheel carries its own copy.
bool is_opencl_loader(const link_map& module) {
  void* library = *module.l_name != '\0' ? ::dlopen(module.l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) return false;
  Dl_info symbol{};
  link_map* definer = nullptr;
  ::dladdr1(::dlsym(library, "clGetPlatformIDs"), &symbol, reinterpret_cast<void**>(&definer),
            RTLD_DL_LINKMAP);
  ::dlclose(library);
  return definer == &module;
}

Frame look_up(void* return_address) {
  static std::map<std::string, Lines> modules;
  Dl_info symbol{};
  link_map* module = nullptr;
  if (::dladdr1(return_address, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return {};
  const std::string name = std::filesystem::path(symbol.dli_fname).filename();
  if (name.starts_with("libkernscope") || is_our_cuda(symbol.dli_fname) || is_opencl_loader(*module))
    return {};
  const std::string path = *module->l_name != '\0' ? module->l_name : "/proc/self/exe";
  const std::uint64_t call = reinterpret_cast<std::uintptr_t>(return_address) - 1 - module->l_addr;
  return {name, modules.try_emplace(path, path).first->second.at(call)};
}

/// Relative paths are a distribution's. A line further out, whose source is not here, is an interpreter's or
/// a framework's, and says less than the name of the library that called.
bool is_of_use(const std::string& file, bool is_in_caller) {
  std::error_code ignored;
  return file.starts_with('/') && (is_in_caller || std::filesystem::exists(file, ignored));
}

const Frame& frame_at(void* return_address) {
  static std::mutex mutex;
  static std::map<void*, Frame> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(return_address);
  if (is_new) entry->second = look_up(return_address);
  return entry->second;
}

/// A stack is the same as before if the same return addresses lie in the same places.
struct KnownStack {
  static _Unwind_Reason_Code add_frame(_Unwind_Context* context, void* self) {
    auto& [bottom, stack, places, count] = *static_cast<KnownStack*>(self);
    auto* address = std::bit_cast<void*>(::_Unwind_GetIP(context));
    if (address == nullptr || count == stack.frames.size()) return _URC_END_OF_STACK;
    // Where a processor keeps it elsewhere, the stack is never recognised.
    places.at(count) = std::bit_cast<void* const*>(::_Unwind_GetCFA(context)) - 1;
    stack.frames.at(count++) = address;
    return _URC_NO_REASON;
  }

  /// The first frame is the unwinder's caller, whose place has been used again since.
  [[gnu::no_sanitize("address")]] [[nodiscard]] bool is_current() const {
    std::size_t same = 1;
    while (same < count && *places[same] == stack.frames[same]) ++same;
    return same == count;
  }

  const void* bottom = nullptr;
  CallStack stack;
  std::array<void* const*, std::tuple_size_v<decltype(stack.frames)>> places{};
  std::size_t count = 0;
};

}  // namespace

CallStack CallStack::here() {
  // Unwinding takes as long as a small launch, and programs call from few places.
  static std::array<KnownStack, 128> known;
  static std::size_t next = 0;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const void* bottom = __builtin_frame_address(0);
  for (const KnownStack& one : known) {
    if (one.bottom == bottom && one.is_current()) return one.stack;
  }
  KnownStack& fresh = known.at(next++ % known.size()) = {bottom};
  ::_Unwind_Backtrace(KnownStack::add_frame, &fresh);
  return fresh.stack;
}

CallStack CallStack::of_signal(const void* next_instruction, bool is_before) {
  KnownStack unwound;
  ::_Unwind_Backtrace(KnownStack::add_frame, &unwound);
  CallStack& stack = unwound.stack;
  auto* interrupted = std::ranges::find(stack.frames, next_instruction);
  if (interrupted == stack.frames.end()) --interrupted;
  std::fill(stack.frames.begin(), interrupted, nullptr);
  // Frames are return addresses, which follow their instruction.
  *interrupted = const_cast<char*>(static_cast<const char*>(next_instruction)) + (is_before ? 0 : 1);
  return stack;
}

std::string CallStack::module() const {
  const auto* outer =
      std::ranges::find_if(frames, [](void* address) { return !frame_at(address).module.empty(); });
  return outer != frames.end() ? frame_at(*outer).module : "the program";
}

SourceLocation CallStack::place() const {
  SourceLocation caller;
  // nvcc launches through a stub that is named after the kernel, and calls it from the kernel's own line.
  std::string stubs;
  for (void* address : frames) {
    const Frame& frame = frame_at(address);
    for (const auto& [line, function] : frame.calls) {
      if (line.file.ends_with(".cudafe1.stub.c")) {
        stubs += function;
      } else if (is_of_use(line.file, caller.file.empty() || caller.file == frame.module)) {
        if (stubs.empty() || stubs.find(function) == std::string::npos) return line;
        stubs.clear();
      }
    }
    if (caller.file.empty()) caller.file = frame.module;
  }
  return caller;
}

}  // namespace kernscope::core::emulator
