#pragma once

#include <cstddef>
#include <cstdint>

/// Parses the bytes as PTX, and throws std::logic_error if the module or the error breaks a promise of
/// syntax.hpp.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
