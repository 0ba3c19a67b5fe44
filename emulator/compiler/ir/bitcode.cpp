#include "emulator/compiler/ir/bitcode.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/MemoryBuffer.h>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {

std::string bitcode_of(const llvm::Module& module, bool keeps_order_of_uses) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream, keeps_order_of_uses);
  return bitcode;
}

std::unique_ptr<llvm::Module> module_from(std::string_view bitcode, llvm::LLVMContext& context) {
  const auto check = [](llvm::Error error) {
    if (error) throw BackendError("cannot read the kernel's IR again: " + llvm::toString(std::move(error)));
  };
  auto module = llvm::getOwningLazyBitcodeModule(llvm::MemoryBuffer::getMemBufferCopy(bitcode), context);
  check(module.takeError());
  for (llvm::Function& function : **module) check(function.materialize());
  return std::move(*module);
}

}  // namespace kernscope::core::emulator
