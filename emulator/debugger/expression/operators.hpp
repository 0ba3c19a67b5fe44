#pragma once

#include "emulator/debugger/expression/term.hpp"

// C's operators, with OpenCL's rules for vectors. Each throws InputError if the types do not allow it.
namespace kernscope::core::emulator::debug {

Term unary(TypeTable& types, char sign, const Term& operand);
Term binary(TypeTable& types, std::string_view sign, const Term& left, const Term& right);
Term conditional(TypeTable& types, const Term& condition, const Term& chosen, const Term& other);
Term cast(TypeTable& types, const DebugType& type, const Term& operand);
/// The same bits, as in `as_float`.
Term reinterpreted(const DebugType& type, const Term& operand);
/// As in `(float4)(v.xy, 0, 1)`.
Term vector_from(TypeTable& types, const DebugType& type, const std::vector<Term>& parts);

/// Throws unless it is a number or a pointer, and so can be true or false.
Term condition_from(TypeTable& types, const Term& term);

}  // namespace kernscope::core::emulator::debug
