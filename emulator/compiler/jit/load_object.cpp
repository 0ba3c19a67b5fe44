#include "emulator/compiler/jit/load_object.hpp"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include "emulator/compiler/jit/host_symbols.hpp"
#include "model/support/error.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::emulator {
namespace {

void check(llvm::Error error) {
  if (error) throw BackendError("cannot load the kernel's code: " + llvm::toString(std::move(error)));
}

std::unique_ptr<llvm::orc::ExecutorProcessControl> this_process() {
  auto control = llvm::orc::SelfExecutorProcessControl::Create();
  check(control.takeError());
  return std::move(*control);
}

class Session : Immovable {
 public:
  Session() : session_(this_process()), linker_(session_), library_(session_.createBareJITDylib("kernel")) {
    session_.setErrorReporter([this](llvm::Error error) { problems_ += llvm::toString(std::move(error)); });
  }
  ~Session() { llvm::consumeError(session_.endSession()); }

  void add(const std::string& object) {
    llvm::orc::SymbolMap symbols;
    for (const HostSymbol& symbol : host_symbols()) {
      symbols[session_.intern(symbol.name)] = {llvm::orc::ExecutorAddr::fromPtr(symbol.address),
                                               llvm::JITSymbolFlags::Exported};
    }
    check(library_.define(llvm::orc::absoluteSymbols(std::move(symbols))));
    check(linker_.add(library_, llvm::MemoryBuffer::getMemBufferCopy(object)));
  }

  void* find(const std::string& name) {
    auto symbol = session_.lookup({&library_}, name);
    if (symbol) return symbol->getAddress().toPtr<void*>();
    if (problems_.starts_with("Symbols not found")) {
      llvm::consumeError(symbol.takeError());
      throw InputError("the kernel uses an operation that is not supported (" + problems_ + ")");
    }
    throw BackendError("cannot load the kernel's code: " + llvm::toString(symbol.takeError()) + " " +
                       problems_);
  }

 private:
  std::string problems_;
  llvm::orc::ExecutionSession session_;
  llvm::orc::ObjectLinkingLayer linker_;
  llvm::orc::JITDylib& library_;
};

}  // namespace

LoadedObject load_object(const std::string& object, const std::vector<std::string>& symbols) {
  const auto session = std::make_shared<Session>();
  session->add(object);
  LoadedObject loaded{.owner = session};
  for (const std::string& name : symbols)
    loaded.addresses.push_back(name.empty() ? nullptr : session->find(name));
  return loaded;
}

}  // namespace kernscope::core::emulator
