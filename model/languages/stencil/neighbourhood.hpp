#pragma once

#include "model/languages/stencil/stencil.hpp"
#include "model/toml/toml_value.hpp"

namespace kernscope::core::stencil {

/// One whole number from `least` to `most` for each axis; for rank 1 it may be bare. Other axes get `rest`.
Offset read_per_axis(const TomlValue& value, unsigned rank, std::int64_t least, std::int64_t most,
                     std::int64_t rest);

std::vector<double> read_numbers(const TomlValue& list, Scalar type);

Neighbourhood read_neighbourhood(const TomlValue& table, const Stencil& stencil);

}  // namespace kernscope::core::stencil
