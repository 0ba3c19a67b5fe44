#pragma once

#include <string>

#include "model/signature.hpp"

namespace kernscope {

/// A commented launch file for `kernel`, with placeholder sizes and values. `source` is relative to that
/// file.
std::string launch_template(const KernelSignature& kernel, const std::string& source,
                            const std::string& options);

}  // namespace kernscope
