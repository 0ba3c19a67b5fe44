#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/backend/backend.hpp"
#include "model/languages/ptx/syntax.hpp"

namespace kernscope::core::cuda {

/// The constant variable that holds %envreg0 to %envreg31, if a module reads any.
inline constexpr std::string_view kEnvironmentSymbol = "(environment registers)";

/// The one text that both the emulator and a GPU run.
struct PtxProgram {
  std::string text;
  ptx::Module module;
  std::vector<KernelSignature> kernels;  ///< Named as in the source, with the parameters that PTX shows.
  std::string log;                       ///< NVRTC's warnings.
};

/// Parses a .ptx source, or compiles a .cu one with line information. Threads may call it at the same time.
/// Throws InputError or CompileError, and BackendError if NVRTC is needed but missing.
PtxProgram load_program(const ProgramSource& source, ptx::Bodies bodies_of_ptx = ptx::Bodies::Whole);

/// A .global or .const variable, by its symbol or its name in the source. Throws InputError with the valid
/// names.
const ptx::Variable& find_variable(const ptx::Module& module, std::string_view name);

}  // namespace kernscope::core::cuda
