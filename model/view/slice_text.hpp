#pragma once

#include "model/view/plane.hpp"

namespace kernscope::core {

/// Such as "float[64][64]".
std::string type_text(const ArrayType& type);

/// A heading with the name and type, then the statistics.
std::string summary_text(const std::string& name, const ArraySlice& slice);

/// The statistics in one line, without the counts that are 0.
std::string statistics_text(const Plane& plane);

/// In rows, each led by its first subscript. Unless `whole`, a large slice has its middle left out.
std::string values_text(const ArraySlice& slice, bool whole);

/// A line for each row; for each value, if there is only one axis. A never-written value is an empty field.
std::string csv_text(const ArraySlice& slice);

}  // namespace kernscope::core
