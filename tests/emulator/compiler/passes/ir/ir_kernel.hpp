#pragma once

#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/SourceMgr.h>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator::test {

/// A kernel in LLVM's own text, inlined into the work-item function. It has `ptr %x`, a buffer, `i32 %n`, and
/// `@tile` in local memory.
class IrKernel {
 public:
  explicit IrKernel(const std::string& body, Specialisation wanted = {}) {
    program_.context->setDiscardValueNames(false);
    llvm::SMDiagnostic problem;
    program_.module = llvm::parseAssemblyString(
        kPrimitives + "define void @k(ptr %x, i32 %n) {\n" + body + "\n}", problem, *program_.context);
    if (!program_.module) throw std::invalid_argument(problem.getMessage().str());
    wanted.is_pointer = {true, false};
    kernel_ = std::make_unique<Kernel>(program_, signature_, std::move(wanted), Size3{8, 1, 1});
    for (const auto pass : {name_variables, pass_arguments, inline_calls, lower_ids, promote_variables})
      pass(*kernel_);
  }

  Kernel& operator*() const { return *kernel_; }
  Kernel* operator->() const { return kernel_.get(); }

  [[nodiscard]] std::size_t count(Primitive primitive) const {
    return calls_to(primitive, *kernel_->function).size();
  }
  [[nodiscard]] std::size_t count(const RuntimeCall& row) const {
    return llvm::count_if(llvm::instructions(*kernel_->function),
                          [&](const llvm::Instruction& each) { return makes_call(each, row); });
  }

 private:
  static inline const std::string kPrimitives = R"(
    @tile = internal addrspace(3) global [64 x i32] zeroinitializer
    declare i64 @kernscope.local_id.i64(...)
    declare void @kernscope.barrier.void(...)
    declare [1 x i32] @kernscope.warp_op.words(...)
  )";

  ProgramIR program_;
  KernelSignature signature_{.name = "k",
                             .parameters = {{.name = "x", .kind = ParameterKind::GlobalPointer, .size = 4},
                                            {.name = "n", .size = 4}}};
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace kernscope::core::emulator::test
