#pragma once

#include <type_traits>

#include "emulator/abi/group_state.hpp"

namespace kernscope::core::emulator::calls {

#define CALL(name, effect, ...) std::type_identity_t<__VA_ARGS__> name;
#include "emulator/abi/runtime_calls.inc"

}  // namespace kernscope::core::emulator::calls
