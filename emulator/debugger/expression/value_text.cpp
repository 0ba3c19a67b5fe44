#include "emulator/debugger/expression/value_text.hpp"

#include <fmt/format.h>

#include "emulator/abi/element_text.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::emulator::debug {
namespace {

constexpr std::uint64_t kMostShown = 200;
constexpr std::uint64_t kMostRead = 1 << 16;
constexpr std::uint64_t kLeastRepeats = 10;
constexpr unsigned kMaxDepth = 16;

std::uint64_t elements_from(const Viewpoint& view, DeviceAddress address, const DebugType& element) {
  const Object* object = view.object_at(address);
  const std::uint64_t offset = object != nullptr ? view.widened(address) - object->address : 0;
  return object == nullptr || offset > object->size || element.size == 0
             ? 0
             : (object->size - offset) / element.size;
}

std::uint64_t length_of(const Term& array, const Viewpoint& view) {
  if (array.type->count != 0) return array.type->count;
  return elements_from(view, array.place(view, 0).address(), *array.type->element);
}

std::string pointer_text(const Viewpoint& view, DeviceAddress address) {
  const Object* object = view.object_at(address);
  if (address == kNullAddress) return "NULL";
  if (object == nullptr)
    return fmt::format("{:#x} <{}>", word_of(address),
                       view.engine.memory.was_released(address) ? "freed" : "invalid");
  const Declaration& array = *object->declaration;
  const auto offset = static_cast<std::int64_t>(view.widened(address) - object->address);
  const auto size = static_cast<std::int64_t>(array.element_size);
  const std::int64_t within = (offset % size + size) % size;
  const std::string element = '&' + element_text(array, offset - within, array.element_size);
  return within == 0 ? element : fmt::format("(char*){} + {}", element, within);
}

class Printer {
 public:
  Printer(const Viewpoint& view, Format format) : view_(view), format_(format) {}

  std::string text_of(const Term& term, unsigned depth = 0) {
    if (depth > kMaxDepth) return "{...}";
    switch (term.type->kind) {
      case Kind::Void: return "<of an unknown type>";
      case Kind::Vector: return vector_text(term);
      case Kind::Array: return array_text(term, depth);
      case Kind::Record: return record_text(term, depth);
      default: return scalar_text(*term.type, term.value(view_, 0));
    }
  }

 private:
  [[nodiscard]] std::string natural_text(const DebugType& type, const Datum& datum,
                                         const std::byte* stored) const {
    if (type.kind == Kind::Pointer) return pointer_text(view_, DeviceAddress{datum.bits});
    if (type.kind == Kind::Bool) return datum.bits != 0 ? "true" : "false";
    for (const auto& [name, value] : type.enumerators) {
      if (convert({static_cast<std::uint64_t>(value)}, Scalar::I64, type.scalar).bits == datum.bits)
        return name;
    }
    // PTX keeps its pointers in integers.
    const bool may_point = type.name.starts_with('.') && !is_float(type.scalar) && datum.bits > UINT32_MAX;
    return may_point && view_.object_at(DeviceAddress{datum.bits}) != nullptr
               ? pointer_text(view_, DeviceAddress{datum.bits})
               : format_stored(type.scalar, stored);
  }

  std::string scalar_text(const DebugType& type, const Datum& datum) {
    ++read_;
    if (!datum.is_written()) return datum.written == Written::Never ? "<never written>" : "<partly written>";
    std::uint64_t bits = 0;
    auto* stored = reinterpret_cast<std::byte*>(&bits);
    encode(type.scalar, datum, stored);
    switch (format_) {
      case Format::Hex: return fmt::format("{:#x}", bits);
      case Format::Binary: return fmt::format("{:b}", bits);
      case Format::Unsigned: return fmt::format("{}", bits);
      case Format::Decimal: return format_stored(integer_of_size(type.size, true), stored);
      case Format::Character:
        return fmt::format("{} '{}'", bits & 0xff, printable(std::string(1, static_cast<char>(bits))));
      case Format::Float:
        if (is_float(type.scalar) || type.size < sizeof(float)) break;
        return format_stored(type.size == sizeof(float) ? Scalar::F32 : Scalar::F64, stored);
      default: break;
    }
    return natural_text(type, datum, stored);
  }

  std::string vector_text(const Term& vector) {
    std::vector<std::string> components(vector.components());
    for (unsigned component = 0; component < components.size(); ++component)
      components[component] = scalar_text(vector.component_type(), vector.value(view_, component));
    return fmt::format("{{{}}}", fmt::join(components, ", "));
  }

  std::string array_text(const Term& array, unsigned depth) {
    const std::uint64_t length = length_of(array, view_);
    const DebugType& element = *array.type->element;
    Place place = array.place(view_, 0);
    const Term at_place = stored_term(element, [&place](const Viewpoint&) { return place; });
    std::vector<std::pair<std::string, std::uint64_t>> runs;
    std::uint64_t done = 0;
    for (; done < length && shown_ < kMostShown && read_ < kMostRead;
         ++done, ++read_, place = place.plus(element.size)) {
      const std::uint64_t shown_before = shown_;
      std::string text = text_of(at_place, depth + 1);
      if (runs.empty() || runs.back().first != text) runs.emplace_back(std::move(text), 0);
      shown_ = ++runs.back().second < kLeastRepeats ? shown_ + 1 : shown_before;
    }
    std::vector<std::string> parts;
    for (const auto& [text, count] : runs) {
      if (count >= kLeastRepeats) parts.push_back(fmt::format("{} <repeats {} times>", text, count));
      if (count < kLeastRepeats) parts.insert(parts.end(), count, text);
    }
    if (done < length) parts.emplace_back("...");
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }

  std::string record_text(const Term& record, unsigned depth) {
    std::vector<std::string> parts;
    for (const DebugType::Field& field : named_fields(*record.type)) {
      if (++read_ > kMostRead) break;
      TypeTable types;
      parts.push_back(
          fmt::format("{} = {}", field.name, text_of(member_of(types, record, field.name), depth + 1)));
    }
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }

  const Viewpoint& view_;
  Format format_;
  std::uint64_t shown_ = 0;
  std::uint64_t read_ = 0;
};

}  // namespace

std::string value_text(const Expression& expression, const Viewpoint& view, Format format) {
  return Printer(view, format).text_of(expression.term);
}

std::uint64_t count_children(const Expression& expression, const Viewpoint& view) {
  const Term& term = expression.term;
  switch (term.type->kind) {
    case Kind::Vector: return term.components();
    case Kind::Array: return length_of(term, view);
    case Kind::Record: return named_fields(*term.type).size();
    case Kind::Pointer: {
      const Datum address = term.value(view, 0);
      return address.is_written() ? elements_from(view, DeviceAddress{address.bits}, *term.type->element) : 0;
    }
    default: return 0;
  }
}

}  // namespace kernscope::core::emulator::debug
