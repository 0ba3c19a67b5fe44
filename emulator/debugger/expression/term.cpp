#include "emulator/debugger/expression/term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::emulator::debug {
namespace {

std::uint64_t cut_to(std::uint64_t bits, unsigned width, bool is_signed) {
  const unsigned spare = 64 - width;
  return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare)
                   : bits << spare >> spare;
}

std::uint64_t saturated(double value, Scalar to) {
  const int width = static_cast<int>(8 * size_of(to)) - (is_signed_integer(to) ? 1 : 0);
  const double limit = std::ldexp(1, width);
  if (std::isnan(value)) return 0;
  if (value >= limit) return UINT64_MAX >> (64 - width);
  if (!is_signed_integer(to)) return static_cast<std::uint64_t>(std::max(value, 0.0));
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -limit)));
}

std::uint64_t known(const Datum& datum, std::string_view what) {
  if (!datum.is_written()) throw InputError(fmt::format("the {} was never written", what));
  return datum.bits;
}

/// The components that a swizzle such as "xy", "s0a" or "hi" takes; none if it is no swizzle of that vector.
std::vector<unsigned> swizzled_components(std::string_view name, unsigned count) {
  std::vector<unsigned> components;
  const unsigned half = (count + 1) / 2;
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    const unsigned first = name == "hi" ? half : static_cast<unsigned>(name == "odd");
    for (unsigned i = 0; i < half; ++i) components.push_back(first + i * (name.size() == 2 ? 1 : 2));
    std::erase(components, count);  // A 3-vector's padding.
    return components;
  }
  const bool is_numbered = name.size() > 1 && (name.front() == 's' || name.front() == 'S');
  for (const char letter : lower_case(is_numbered ? name.substr(1) : name)) {
    const std::size_t at = std::string_view(is_numbered ? "0123456789abcdef" : "xyzwrgba").find(letter);
    components.push_back(is_numbered ? at : at % 4);
    if (at == std::string_view::npos || components.back() >= count) return {};
  }
  return components.size() <= 16 ? components : std::vector<unsigned>();
}

template <class Choose>
Term components_of(const DebugType& type, const Term& vector, const Choose& choose) {
  Term term{.type = &type, .is_const = vector.is_const};
  term.value = [choose, value = vector.value](const Viewpoint& view, unsigned component) {
    return value(view, choose(view, component));
  };
  if (vector.place) {
    term.place = [choose, place = vector.place](const Viewpoint& view, unsigned component) {
      return place(view, choose(view, component));
    };
  }
  return term;
}

Term swizzle(TypeTable& types, const Term& vector, std::string_view name) {
  const std::vector<unsigned> components = swizzled_components(name, vector.components());
  if (components.empty())
    throw InputError(fmt::format("a {} has no component '{}'", vector.type->name, name));
  const DebugType& type = components.size() == 1
                              ? vector.component_type()
                              : types.vector_of(vector.component_type(), components.size());
  return components_of(type, vector, [components](const Viewpoint&, unsigned component) {
    return components[component % components.size()];
  });
}

void add_named_fields(const DebugType& record, std::uint64_t offset, unsigned depth,
                      std::vector<DebugType::Field>& fields) {
  constexpr unsigned kMaxDepth = 16;  // Damaged debug information can make a record its own base.
  for (DebugType::Field field : *record.fields) {
    field.offset += offset;
    if (!field.name.empty()) fields.push_back(field);
    if (field.name.empty() && field.type->kind == Kind::Record && depth < kMaxDepth)
      add_named_fields(*field.type, field.offset, depth + 1, fields);
  }
}

void narrow_to_bits(TypeTable& types, Term& term, const DebugType::Field& field) {
  DebugType& holder = types.add({.fields = std::make_shared<std::vector<DebugType::Field>>(1, field)});
  term.bit_field = &holder.fields->front();
  term.value = [field, place = term.place](const Viewpoint& view, unsigned) {
    std::uint64_t word = 0;
    std::uint64_t written = 0;
    view.read(place(view, 0), std::as_writable_bytes(std::span(&word, 1)).first(field.type->size),
              reinterpret_cast<std::byte*>(&written));
    const bool is_whole = cut_to(~written >> field.first_bit, field.bits, false) == 0;
    return Datum{cut_to(word >> field.first_bit, field.bits, is_signed_integer(field.type->scalar)),
                 is_whole ? Written::Wholly : Written::Never};
  };
}

}  // namespace

Datum decode(Scalar scalar, const std::byte* from) {
  if (is_float(scalar)) return Datum::of(to_double(load_number(scalar, from)));
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, size_of(scalar));
  return {cut_to(bits, 8 * size_of(scalar), is_signed_integer(scalar))};
}

void encode(Scalar scalar, const Datum& datum, std::byte* to) {
  if (is_float(scalar)) {
    store_float(scalar, datum.real(), to);
  } else {
    std::memcpy(to, &datum.bits, size_of(scalar));
  }
}

Datum convert(Datum datum, Scalar from, Scalar to) {
  if (!is_float(to)) {
    datum.bits = is_float(from) ? saturated(datum.real(), to)
                                : cut_to(datum.bits, 8 * size_of(to), is_signed_integer(to));
    return datum;
  }
  double value = datum.real();
  if (!is_float(from)) {
    value = is_signed_integer(from) ? static_cast<double>(static_cast<std::int64_t>(datum.bits))
                                    : static_cast<double>(datum.bits);
  }
  std::array<std::byte, sizeof(double)> stored{};
  store_float(to, value, stored.data());
  return {decode(to, stored.data()).bits, datum.written};
}

bool is_true(const Datum& datum, Scalar scalar) {
  return is_float(scalar) ? datum.real() != 0 : datum.bits != 0;
}

Term constant_term(const DebugType& type, Datum datum) {
  return {&type, [datum](const Viewpoint&, unsigned) { return datum; }};
}

Term stored_term(const DebugType& type, std::function<Place(const Viewpoint&)> start, bool is_const) {
  Term term{.type = &type, .is_const = is_const || type.is_const};
  const std::uint64_t stride = type.kind == Kind::Vector ? type.element->size : 0;
  term.place = [stride, start = std::move(start)](const Viewpoint& view, unsigned component) {
    return start(view).plus(component * stride);
  };
  if (type.kind == Kind::Void || type.kind == Kind::Array || type.kind == Kind::Record) return term;
  term.value = [scalar = type.scalar, size = size_of(type.scalar), place = term.place](const Viewpoint& view,
                                                                                       unsigned component) {
    std::array<std::byte, sizeof(std::uint64_t)> stored{};
    const Written written = view.read(place(view, component), std::span(stored).first(size));
    return Datum{decode(scalar, stored.data()).bits, written};
  };
  if (type.kind != Kind::Reference) return term;
  return stored_term(*type.element, [value = term.value](const Viewpoint& view) {
    return Place{known(value(view, 0), "reference")};
  });
}

Term element_of(TypeTable& types, const Term& array, const Term& index) {
  if (!index.type->is_scalar() || index.type->kind == Kind::Pointer || is_float(index.type->scalar))
    throw InputError(fmt::format("an index must be an integer, not a {}", index.type->name));
  const auto position = [value = index.value](const Viewpoint& view) {
    return known(value(view, 0), "index");
  };
  if (array.type->kind == Kind::Vector) {
    return components_of(array.component_type(), array,
                         [position, count = array.components()](const Viewpoint& view, unsigned) {
                           const std::uint64_t component = position(view);
                           if (component >= count)
                             throw InputError(fmt::format("the vector has only {} components", count));
                           return static_cast<unsigned>(component);
                         });
  }
  if (array.type->kind != Kind::Array && array.type->kind != Kind::Pointer)
    throw InputError(fmt::format("a {} cannot be indexed", array.type->name));
  const DebugType& element = *array.type->element;
  if (element.kind == Kind::Void)
    throw InputError("a pointer to void must be cast first, as in ((float*)p)[0]");
  const auto step = [position, size = element.size](const Viewpoint& view) {
    // A larger one could lead into another object.
    constexpr Integer kFurthest = kMaxBufferBytes;
    const Integer bytes = Integer{static_cast<std::int64_t>(position(view))} * size;
    if (bytes > kFurthest || bytes < -kFurthest) throw InputError("the index lies far outside any buffer");
    return static_cast<std::uint64_t>(bytes);
  };
  if (array.type->kind == Kind::Array) {
    return stored_term(
        element,
        [step, place = array.place](const Viewpoint& view) { return place(view, 0).plus(step(view)); },
        array.is_const);
  }
  // A pointer to const does not make the buffer constant.
  Term term = stored_term(element, [step, value = decayed(types, array).value](const Viewpoint& view) {
    return Place::at(view.widened(DeviceAddress{known(value(view, 0), "pointer")}) + step(view));
  });
  term.is_const = false;
  return term;
}

std::vector<DebugType::Field> named_fields(const DebugType& record) {
  std::vector<DebugType::Field> fields;
  add_named_fields(record, 0, 0, fields);
  return fields;
}

Term member_of(TypeTable& types, const Term& record, std::string_view name) {
  if (record.type->kind == Kind::Vector) return swizzle(types, record, name);
  if (record.type->kind == Kind::Pointer) return member_of(types, dereferenced(types, record), name);
  if (record.type->kind != Kind::Record)
    throw InputError(fmt::format("a {} has no members", record.type->name));
  std::vector<DebugType::Field> fields = named_fields(*record.type);
  // A class's own member hides its base's.
  const auto field = std::ranges::find(fields.rbegin(), fields.rend(), name, &DebugType::Field::name);
  if (field == fields.rend()) throw InputError(unknown_name("member", name, names_of(fields)));
  Term term = stored_term(
      *field->type,
      [offset = field->offset, place = record.place](const Viewpoint& view) {
        return place(view, 0).plus(offset);
      },
      record.is_const);
  if (field->bits != 0) narrow_to_bits(types, term, *field);
  return term;
}

Term dereferenced(TypeTable& types, const Term& pointer) {
  if (pointer.type->kind != Kind::Pointer && pointer.type->kind != Kind::Array)
    throw InputError(fmt::format("a {} is not a pointer", pointer.type->name));
  return element_of(types, pointer, constant_term(types.number(Scalar::I32), {}));
}

Term address_of(TypeTable& types, const Term& stored) {
  if (!stored.place || stored.bit_field != nullptr) throw InputError("that value has no address");
  return {&types.pointer_to(*stored.type), [place = stored.place](const Viewpoint& view, unsigned) {
            const Place found = place(view, 0);
            if (found.is_in_memory()) return Datum{found.position};
            throw InputError(fmt::format("'{}' is kept in a register, so it has no address",
                                         view.engine.source().variables[found.variable].name));
          }};
}

Term decayed(TypeTable& types, const Term& term) {
  if (term.type->kind != Kind::Array) return term;
  return {&types.pointer_to(*term.type->element), address_of(types, term).value};
}

Term repeated(TypeTable& types, const Term& first, std::uint64_t count) {
  if (!first.place || first.bit_field != nullptr)
    throw InputError("only something in memory can be repeated with @");
  if (count == 0 || count > kMaxBufferBytes) throw InputError("the count after @ must be above 0");
  return stored_term(
      types.array_of(*first.type, count),
      [place = first.place](const Viewpoint& view) { return place(view, 0); }, first.is_const);
}

std::string component_name(const DebugType& vector, unsigned component) {
  return vector.count <= 4 ? std::string{'.', "xyzw"[component]} : fmt::format(".s{:x}", component);
}

}  // namespace kernscope::core::emulator::debug
