#pragma once

#include "model/types/array.hpp"

namespace kernscope::core {

struct BufferContents {
  Array array;
  Bytes written;  ///< A set bit for each written one. Empty if all are, or if that is not known.
};

}  // namespace kernscope::core
