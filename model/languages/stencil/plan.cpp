#include "model/languages/stencil/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/languages/stencil/generate.hpp"

namespace kernscope::core::stencil {
namespace {

/// Null for a grid.
const Table* table_at(const Stencil& stencil, std::size_t place) {
  const std::vector<std::size_t> passed = stencil.passed_tables();
  const bool is_table = place >= stencil.inputs && place - stencil.inputs < passed.size();
  return is_table ? &stencil.tables[passed[place - stencil.inputs]] : nullptr;
}

const std::string& buffer_of(const PlannedArgument* argument) {
  return std::get<BufferReference>(argument->value).buffer;
}

class PlanTranslator {
 public:
  PlanTranslator(LaunchPlan& plan, const DeviceLimits& limits)
      : plan_(plan), limits_(limits), schedule_{read(plan.source)} {}

  void run() && {
    TranslatedFrom translated_from{.launches = std::exchange(plan_.launches, {}),
                                   .buffers = plan_.buffers.size()};
    for (const PlannedLaunch& launch : translated_from.launches) add(launch);
    translate_source(plan_.source, std::move(schedule_), std::move(translated_from));
  }

 private:
  [[nodiscard]] const Stencil& stencil() const { return schedule_.stencil; }

  Shape checked_shape(const std::vector<const PlannedArgument*>& given) {
    const Shape shape = find_named(plan_.buffers, buffer_of(given.front()))->type.shape;
    for (std::size_t place = 0; place < given.size(); ++place) {
      blame(given[place]->where, [&] {
        const auto& reference = std::get<BufferReference>(given[place]->value);
        if (reference.offset != 0 || reference.width) throw InputError("a stencil takes whole buffers");
        check_argument(stencil(), place, find_named(plan_.buffers, reference.buffer)->type, shape);
        if (place + 1 < given.size() && reference.buffer == buffer_of(given.back()) &&
            !is_read_in_place(place))
          throw InputError(
              fmt::format("'{}' is also the result, and would be overwritten while other points need it",
                          reference.buffer));
      });
    }
    return shape;
  }

  [[nodiscard]] bool is_read_in_place(std::size_t place) const {
    return place < stencil().inputs &&
           std::ranges::none_of(
               stencil().stages,
               [&](const Stage& stage) { return stage.has(Expression::Kind::AtNeighbour, place); });
  }

  /// Launches of one shape share it.
  PlannedArgument between_stages(std::size_t grid, const Shape& shape, const SourceLocation& where) {
    std::string& name = between_[{grid, shape}];
    if (name.empty()) {
      name = free_buffer_name(plan_, stencil().grids[grid]);
      plan_.buffers.push_back({{name, {{stencil().type}, shape}}, where});
    }
    return {"", where, BufferReference{name}};
  }

  void add(const PlannedLaunch& launch) {
    const auto given = buffer_arguments(launch, argument_names(stencil()), "argument");
    const Shape shape = checked_shape(given);
    schedule_.add(shape, limits_);
    const auto passes = std::ranges::count(schedule_.passes, shape, &Pass::shape);
    const auto is_result = [&](const PlannedArgument* input) {
      return buffer_of(input) == buffer_of(given.back());
    };
    if (passes > 1 && launch.repeat > 1 && std::ranges::count_if(given, is_result) > 1)
      throw InputError(
          launch.where,
          "a stencil of several kernels cannot be repeated in place; write a [[launch]] for each time");
    for (const Pass& pass : schedule_.passes) {
      if (pass.shape != shape) continue;
      PlannedLaunch planned = launch;
      planned.kernel = pass.kernel;
      planned.geometry = pass.geometry();
      planned.arguments.clear();
      const auto add_grid = [&](std::size_t grid) {
        const bool is_out = grid + 1 == stencil().grids.size();
        if (grid >= stencil().inputs && !is_out) {
          planned.arguments.push_back(between_stages(grid, shape, launch.where));
        } else {
          planned.arguments.push_back(*(is_out ? given.back() : given[grid]));
        }
      };
      std::ranges::for_each(pass.reads, add_grid);
      for (std::size_t place = stencil().inputs; place + 1 < given.size(); ++place)
        planned.arguments.push_back(*given[place]);
      std::ranges::for_each(pass.writes, add_grid);
      for (PlannedArgument& argument : planned.arguments) argument.name.clear();
      plan_.launches.push_back(std::move(planned));
    }
  }

  LaunchPlan& plan_;
  const DeviceLimits& limits_;
  Schedule schedule_;
  std::map<std::pair<std::size_t, Shape>, std::string> between_;
};

}  // namespace

std::vector<std::string> argument_names(const Stencil& stencil) {
  std::vector<std::string> names = stencil.grids;
  names.resize(stencil.inputs);
  for (const std::size_t table : stencil.passed_tables()) names.push_back(stencil.tables[table].name);
  names.push_back(stencil.grids.back());
  return names;
}

void check_argument(const Stencil& stencil, std::size_t place, const ArrayType& given, const Shape& first) {
  const std::vector<std::string> names = argument_names(stencil);
  const auto refuse = [&](const std::string& found, const std::string& wanted) {
    throw InputError(fmt::format("'{}' is given {}, but {}", names[place], found, wanted));
  };
  if (given.element != ElementType{stencil.type})
    refuse("elements of " + given.element.name(),
           fmt::format("the stencil's type is {}", name_of(stencil.type)));
  const std::string shape = fmt::format("the shape [{}]", fmt::join(given.shape, ", "));
  if (const Table* table = table_at(stencil, place)) {
    if (given.shape != Shape{table->length})
      refuse(shape, fmt::format("the table's length is {}", table->length));
  } else if (given.shape.size() != stencil.rank) {
    refuse(shape, fmt::format("the stencil's rank is {}", stencil.rank));
  } else if (given.shape != first) {
    refuse(shape,
           fmt::format("'{}' has [{}], and all grids need one shape", names.front(), fmt::join(first, ", ")));
  }
}

void translate_source(ProgramSource& source, Schedule schedule, TranslatedFrom translated_from) {
  std::string code = generate(schedule);
  translated_from.stencil = std::make_shared<const Schedule>(std::move(schedule));
  replace_text(source, std::move(code), std::move(translated_from));
}

void translate_plan(LaunchPlan& plan, const DeviceLimits& limits) { PlanTranslator(plan, limits).run(); }

std::vector<Socket> sockets_of(const ProgramSource& source) {
  const Stencil stencil = read(source);
  constexpr std::array<std::uint64_t, 3> kExtents{1024, 64, 16};
  std::vector<Socket> sockets;
  for (const std::string& name : argument_names(stencil)) {
    const Table* table = table_at(stencil, sockets.size());
    const Shape shape =
        table != nullptr ? Shape{table->length} : Shape(stencil.rank, kExtents.at(stencil.rank - 1));
    sockets.push_back({name, {{stencil.type}, shape}, true, table != nullptr});
  }
  sockets.back().is_read = false;
  return sockets;
}

}  // namespace kernscope::core::stencil
