#include "emulator/debugger/expression/builtins.hpp"

#include <fmt/format.h>

#include <cmath>

#include "emulator/debugger/expression/operators.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

using Id = Size3 (*)(const LaunchState&, WorkItem);

struct IdRow {
  std::string_view name;  ///< OpenCL's function.
  std::string_view cuda;
  std::string_view ptx;
  Id id;
};

constexpr auto kIds = std::to_array<IdRow>({
    {"get_global_id", "", "", global_id},
    {"get_local_id", "threadIdx", "%tid",
     [](const LaunchState& launch, WorkItem who) { return unflatten(who.item, launch.local_size); }},
    {"get_group_id", "blockIdx", "%ctaid",
     [](const LaunchState& launch, WorkItem who) { return unflatten(who.group, launch.num_groups); }},
    {"get_local_size", "blockDim", "%ntid",
     [](const LaunchState& launch, WorkItem) { return launch.local_size; }},
    {"get_num_groups", "gridDim", "%nctaid",
     [](const LaunchState& launch, WorkItem) { return launch.num_groups; }},
    {"get_global_size", "", "", [](const LaunchState& launch, WorkItem) { return launch.geometry.global; }},
    {"get_global_offset", "", "", [](const LaunchState& launch, WorkItem) { return launch.geometry.offset; }},
});

struct NumberRow {
  std::string_view name;
  Id id;  ///< Only its first axis counts.
};

constexpr auto kNumbers = std::to_array<NumberRow>({
    {"get_work_dim", [](const LaunchState& launch, WorkItem) { return Size3{launch.geometry.rank}; }},
    {"get_local_linear_id", [](const LaunchState&, WorkItem who) { return Size3{who.item}; }},
    {"%laneid", [](const LaunchState&, WorkItem who) { return Size3{who.item % kWarpSize}; }},
    {"%warpid", [](const LaunchState&, WorkItem who) { return Size3{who.item / kWarpSize}; }},
});

struct RealRow {
  std::string_view name;
  double (*function)(double);
  bool is_test;
};

constexpr auto kReals = std::to_array<RealRow>({
    {"sqrt", [](double x) { return std::sqrt(x); }, false},
    {"fabs", [](double x) { return std::fabs(x); }, false},
    {"floor", [](double x) { return std::floor(x); }, false},
    {"ceil", [](double x) { return std::ceil(x); }, false},
    {"isnan", [](double x) { return std::isnan(x) ? 1.0 : 0.0; }, true},
    {"isinf", [](double x) { return std::isinf(x) ? 1.0 : 0.0; }, true},
    {"isfinite", [](double x) { return std::isfinite(x) ? 1.0 : 0.0; }, true},
});

Term id_term(const DebugType& type, Id id) {
  return {&type, [id, is_vector = type.count != 0](const Viewpoint& view, unsigned component) {
            const Group& group = view.live_group().group();
            return Datum{id(group.launch(), {group.index(), view.item}).at(is_vector ? component : 0)};
          }};
}

Term real_call(TypeTable& types, const RealRow& row, const Term& argument) {
  const Scalar own = is_float(argument.type->scalar) ? argument.type->scalar : Scalar::F64;
  const Scalar scalar = row.is_test ? Scalar::I32 : own;
  const auto shaped = [&](Scalar component) -> const DebugType& {
    return types.of({component, argument.components()});
  };
  return {&shaped(scalar),
          [function = row.function, scalar, value = cast(types, shaped(Scalar::F64), argument).value](
              const Viewpoint& view, unsigned component) {
            const Datum x = value(view, component);
            return convert(Datum::of(function(x.real()), x.written), Scalar::F64, scalar);
          }};
}

Term extreme(TypeTable& types, bool is_max, const Term& first, const Term& second) {
  const DebugType& type = *binary(types, "+", first, second).type;
  return {&type, [is_max, scalar = type.scalar, a = cast(types, type, first).value,
                  b = cast(types, type, second).value](const Viewpoint& view, unsigned component) {
            const Datum x = a(view, component);
            const Datum y = b(view, component);
            bool is_below = x.bits < y.bits;
            if (is_signed_integer(scalar))
              is_below = static_cast<std::int64_t>(x.bits) < static_cast<std::int64_t>(y.bits);
            if (is_float(scalar)) is_below = x.real() < y.real();
            return Datum{is_below == is_max ? y.bits : x.bits, std::max(x.written, y.written)};
          }};
}

Term absolute(TypeTable& types, const Term& argument) {
  const Term number = unary(types, '+', argument);
  if (is_float(number.type->scalar)) return real_call(types, *find_named(kReals, "fabs"), number);
  return {number.type,
          [scalar = number.type->scalar, value = number.value](const Viewpoint& view, unsigned component) {
            Datum x = value(view, component);
            if (is_signed_integer(scalar) && static_cast<std::int64_t>(x.bits) < 0) x.bits = -x.bits;
            return convert(x, scalar, scalar);
          }};
}

void expect_arguments(std::string_view name, const std::vector<Term>& arguments, std::size_t count) {
  if (arguments.size() != count)
    throw InputError(fmt::format("'{}' takes {}", name, counted(count, "argument")));
}

}  // namespace

std::optional<Term> builtin_value(TypeTable& types, std::string_view name) {
  for (const IdRow& row : kIds) {
    if (name == row.cuda || name == row.ptx) return id_term(types.of({Scalar::U32, 3}), row.id);
  }
  if (const NumberRow* row = name.starts_with('%') ? find_named(kNumbers, name) : nullptr)
    return id_term(types.number(Scalar::U32), row->id);
  if (name == "warpSize") return constant_term(types.number(Scalar::I32), {kWarpSize});
  if (name == "true" || name == "false") return constant_term(types.boolean(), {name == "true" ? 1U : 0U});
  if (name == "NULL" || name == "nullptr") return constant_term(types.pointer_to(types.add()), {});
  if (name == "NAN") return constant_term(types.number(Scalar::F32), Datum::of(NAN));
  if (name == "INFINITY") return constant_term(types.number(Scalar::F32), Datum::of(INFINITY));
  return std::nullopt;
}

Term builtin_call(TypeTable& types, std::string_view name, const std::vector<Term>& arguments) {
  if (const NumberRow* row = find_named(kNumbers, name)) {
    expect_arguments(name, arguments, 0);
    return id_term(types.number(Scalar::U64), row->id);
  }
  if (name == "min" || name == "max") {
    expect_arguments(name, arguments, 2);
    return extreme(types, name == "max", arguments[0], arguments[1]);
  }
  const IdRow* id = find_named(kIds, name);
  const RealRow* real = find_named(kReals, name);
  const auto as_type = name.starts_with("as_") ? opencl_element_type(name.substr(3)) : std::nullopt;
  if (id == nullptr && real == nullptr && !as_type && name != "abs") {
    throw InputError(
        fmt::format("'{}' cannot be called here; there are the id functions, as_TYPE, min, max, abs, {}",
                    name, listed(names_of(kReals))));
  }
  expect_arguments(name, arguments, 1);
  if (id != nullptr) return element_of(types, id_term(types.of({Scalar::U64, 3}), id->id), arguments[0]);
  if (as_type) return reinterpreted(types.of(*as_type), arguments[0]);
  return real != nullptr ? real_call(types, *real, arguments[0]) : absolute(types, arguments[0]);
}

}  // namespace kernscope::core::emulator::debug
