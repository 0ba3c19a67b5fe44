#pragma once

#include "emulator/runtime/matrix/dense.hpp"

// Each turns `operands.sum` from C into D, with the bits that an sm_90 GPU gives.
namespace kernscope::core::emulator::matrix {

void multiply_integers(const Product& product, DenseOperands& operands);
void multiply_doubles(const Product& product, DenseOperands& operands);
void multiply_fourfold(const Product& product, DenseOperands& operands);

}  // namespace kernscope::core::emulator::matrix
