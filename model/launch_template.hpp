#pragma once

#include <string>

#include "model/inline_launch.hpp"

namespace kernscope {

/// A commented launch file for `kernel`, with placeholder sizes and values. `source` is relative to that
/// file.
std::string launch_template(const KernelSignature& kernel, const std::string& source,
                            const std::string& options);

/// The same placeholders, for a form. Its arguments are in the order of the parameters.
InlineLaunch suggested_launch(const KernelSignature& kernel);

}  // namespace kernscope
