#pragma once

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace kernscope::core::emulator::opencl {

/// Works round two habits of Clang's in a function's body, before code is generated for it.
void prepare_body(clang::Stmt& body, const clang::ASTContext& context);

}  // namespace kernscope::core::emulator::opencl
