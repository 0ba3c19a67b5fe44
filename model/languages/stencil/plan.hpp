#pragma once

#include "model/languages/stencil/schedule.hpp"
#include "model/languages/translation/translation.hpp"

namespace kernscope::core::stencil {

/// What a call passes: the inputs, the tables that have only a length, and "out".
std::vector<std::string> argument_names(const Stencil& stencil);

/// Throws InputError unless an array suits the argument at that place. `first` is the first input's shape.
void check_argument(const Stencil& stencil, std::size_t place, const ArrayType& given, const Shape& first);

/// Replaces the source's text with the schedule's code.
void translate_source(ProgramSource& source, Schedule schedule, TranslatedFrom translated_from);

/// Each launch becomes one for each pass.
void translate_plan(LaunchPlan& plan, const DeviceLimits& limits);

std::vector<Socket> sockets_of(const ProgramSource& source);

}  // namespace kernscope::core::stencil
