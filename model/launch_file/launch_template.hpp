#pragma once

#include <string>

#include "model/languages/translate.hpp"
#include "model/launch_file/inline_launch.hpp"

namespace kernscope::core {

/// A commented launch file for `kernel`, with placeholder sizes and values. `source` is relative to that
/// file.
std::string launch_template(const KernelSignature& kernel, const ProgramSource& program,
                            const std::string& source);

/// The same placeholders, for a form. Its arguments are in the order of the parameters.
InlineLaunch suggested_launch(const KernelSignature& kernel, const std::string& source_text);

// The same two for a stencil or an IL kernel.
std::string launch_template(const std::vector<Socket>& sockets, const std::string& source);
InlineLaunch suggested_launch(const std::vector<Socket>& sockets);

}  // namespace kernscope::core
