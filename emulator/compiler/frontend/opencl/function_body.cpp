#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include "emulator/compiler/frontend/opencl/steps.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

/// For `*(float4*)&array[i]` Clang assumes only the array's alignment, although the access needs a float4's.
/// Behind a unary plus it cannot see the array, and the cast's own type decides.
void let_cast_decide_alignment(clang::CStyleCastExpr& cast, const clang::ASTContext& context) {
  clang::Expr* operand = cast.getSubExpr();
  if (!cast.getType()->isPointerType() || !operand->getType()->isPointerType()) return;
  cast.setSubExpr(clang::UnaryOperator::Create(context, operand, clang::UO_Plus, operand->getType(),
                                               clang::VK_PRValue, clang::OK_Ordinary, cast.getLParenLoc(),
                                               false, {}));
}

/// Clang rejects `event_t events[2] = {0, 0}` without a word, and would then crash on it.
void report_silent_rejection(const clang::RecoveryExpr& rejected, clang::DiagnosticsEngine& diagnostics) {
  diagnostics.Report(rejected.getBeginLoc(),
                     diagnostics.getCustomDiagID(
                         clang::DiagnosticsEngine::Error,
                         "cannot compile this expression; if it initialises events, assign them one by one"));
}

}  // namespace

void prepare_body(clang::Stmt& body, const clang::ASTContext& context) {
  for (llvm::SmallVector<clang::Stmt*> pending{&body}; !pending.empty();) {
    clang::Stmt* statement = pending.pop_back_val();
    if (statement == nullptr) continue;
    llvm::append_range(pending, statement->children());
    if (auto* cast = llvm::dyn_cast<clang::CStyleCastExpr>(statement))
      let_cast_decide_alignment(*cast, context);
    if (const auto* rejected = llvm::dyn_cast<clang::RecoveryExpr>(statement))
      report_silent_rejection(*rejected, context.getDiagnostics());
  }
}

}  // namespace kernscope::core::emulator::opencl
