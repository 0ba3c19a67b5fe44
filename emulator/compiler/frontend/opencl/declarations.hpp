#pragma once

#include <memory>
#include <string_view>

#include "emulator/compiler/ir/program_ir.hpp"

namespace clang {
class ASTConsumer;
}

namespace kernscope::core::emulator::opencl {

/// Followed by an index into ProgramIR::members.
inline constexpr std::string_view kMemberAnnotation = "kernscope.member.";

/// Records kernel signatures, and annotates each struct's member arrays. Clang then marks every use of one,
/// which the IR alone would not show: the address of a first member is folded into its struct's.
std::unique_ptr<clang::ASTConsumer> make_declaration_reader(ProgramIR& program);

}  // namespace kernscope::core::emulator::opencl
