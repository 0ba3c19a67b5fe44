#pragma once

#include <string>

#include "model/support/bit_set.hpp"
#include "model/types/array.hpp"

namespace kernscope::core {

/// Where some of an array's stored components lie, such as "only the last column". There is at least one.
std::string describe_footprint(const BitSet& components, const ArrayType& type);

}  // namespace kernscope::core
