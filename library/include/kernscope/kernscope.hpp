#pragma once

// Kernscope's public API. The headers in v1/ are its parts; nothing in a namespace `detail` belongs to it.
#include "kernscope/v1/array.hpp"
#include "kernscope/v1/backend.hpp"
#include "kernscope/v1/compare.hpp"
#include "kernscope/v1/compose.hpp"
#include "kernscope/v1/errors.hpp"
#include "kernscope/v1/il.hpp"
#include "kernscope/v1/kernel.hpp"
#include "kernscope/v1/operations.hpp"
#include "kernscope/v1/profile.hpp"
#include "kernscope/v1/stencil.hpp"

namespace kernscope {
using namespace v1;
}  // namespace kernscope
