#include "kernscope/v1/stencil.hpp"

#include <fmt/format.h>

#include "kernscope/v1/operations.hpp"
#include "library/src/program.hpp"
#include "model/languages/stencil/plan.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1 {
namespace detail {

struct StencilState {
  explicit StencilState(ProgramSource text) : written(std::move(text)), definition(stencil::read(written)) {}

  /// Translates once for each shape and size of device.
  ProgramSource source_for(const core::Shape& shape, const DeviceLimits& limits) {
    const DeviceLimits room = stencil::room_in(limits);
    const std::scoped_lock lock(mutex);
    ProgramSource& source = sources[{shape, room.max_group_size, room.max_local_size, room.local_bytes}];
    if (source.translated_from) return source;
    stencil::Schedule schedule{definition};
    refusing_as<SizeError>("", [&] { schedule.add(shape, limits); });
    source = written;
    stencil::translate_source(source, std::move(schedule), {});
    return source;
  }

  const ProgramSource written;
  const stencil::Stencil definition;
  std::mutex mutex;
  std::map<std::tuple<core::Shape, std::uint64_t, Size3, std::uint64_t>, ProgramSource> sources;
};

}  // namespace detail

namespace {

void check_arguments(const stencil::Stencil& definition, const std::vector<AnyArray>& arguments) {
  const std::string context = fmt::format("stencil '{}'", definition.name);
  std::vector<std::string> names = stencil::argument_names(definition);
  names.pop_back();
  if (arguments.size() != names.size()) {
    throw ArgumentCountError(fmt::format("{} takes {} ({}), but is given {}", context,
                                         counted(names.size(), "array"), fmt::join(names, ", "),
                                         arguments.size()));
  }
  const AnyArray& first = arguments.front();
  for (std::size_t place = 0; place < names.size(); ++place) {
    const AnyArray& array = arguments[place];
    detail::check_same_backend(state_of(array)->backend, fmt::format("the array for '{}'", names[place]),
                               state_of(first)->backend, fmt::format("that for '{}'", names.front()));
    const ArrayType type{detail::to_model(array.type(), {}).element, array.shape()};
    const auto check = [&] { stencil::check_argument(definition, place, type, first.shape()); };
    if (type.element != ElementType{definition.type})
      detail::refusing_as<ArgumentTypeError>(context + ": ", check);
    detail::refusing_as<SizeError>(context + ": ", check);
  }
}

AnyArray row_major(const AnyArray& array, const Submit& how) {
  if (array.is_row_major()) return array;
  AnyArray packed = detail::allocate(array.backend(), array.type(), array.shape(), false);
  detail::copy(packed, array, how);
  return packed;
}

}  // namespace

Stencil Stencil::from_file(const std::filesystem::path& path) {
  return from_text(detail::translating([&] { return read_text(path); }), path.string());
}

Stencil Stencil::from_text(const std::string& text, const std::string& name) {
  const std::string path = extension_of(name) == ".stencil" ? name : name + ".stencil";
  return Stencil(
      detail::translating([&] { return std::make_shared<detail::StencilState>(ProgramSource{path, text}); }));
}

std::string Stencil::source(const Shape& shape) const { return state_of(*this)->source_for(shape, {}).text; }

AnyArray Stencil::start(const std::vector<AnyArray>& arguments, const Submit& how,
                        std::vector<Event>& events) const {
  const stencil::Stencil& definition = state_of(*this)->definition;
  check_arguments(definition, arguments);
  const AnyArray& first = arguments.front();
  const detail::BackendPointer& backend = state_of(first)->backend;
  const detail::Engine& engine = *backend->engine;
  const ProgramSource source = state_of(*this)->source_for(
      first.shape(), engine.api == Api::Cuda ? DeviceLimits{} : engine.limits_for(Api::OpenCL));
  const Program program = detail::program_of({backend, detail::compile(backend, source, true, {})});

  std::vector<AnyArray> grids(definition.grids.size());
  std::vector<Argument> tables;
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    if (place < definition.inputs) grids[place] = row_major(arguments[place], how);
    if (place >= definition.inputs) tables.emplace_back(row_major(arguments[place], how));
  }
  for (const stencil::Pass& pass : source.translated_from->stencil->passes) {
    std::vector<Argument> passed;
    passed.reserve(pass.reads.size() + tables.size() + pass.writes.size());
    for (const std::size_t grid : pass.reads) passed.emplace_back(grids[grid]);
    passed.insert(passed.end(), tables.begin(), tables.end());
    for (const std::size_t grid : pass.writes)
      passed.emplace_back(grids[grid] =
                              detail::allocate(first.backend(), first.type(), first.shape(), false));
    const Kernel kernel = detail::configured(program[pass.kernel], pass.geometry(), how);
    events.push_back((events.empty() ? kernel : kernel.after({events.back()}))(passed));
  }
  return grids.back();
}

}  // namespace kernscope::v1
