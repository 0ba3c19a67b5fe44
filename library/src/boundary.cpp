#include "library/src/boundary.hpp"

#include <fmt/format.h>

#include <bit>
#include <filesystem>

#include "kernscope/v1/handle.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::v1 {
namespace {

std::string text_of(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) text += finding.text;
  return std::string(trimmed(text));
}

std::string placed(const core::InputError& error) {
  const SourceLocation& where = error.where();
  if (where.file.empty()) return error.what();
  if (where.line == 0) return fmt::format("{}: {}", where.file, error.what());
  return fmt::format("{}:{}: {}", where.file, where.line, error.what());
}

}  // namespace

FindingsError::FindingsError(std::vector<Finding> findings)
    : Error(text_of(findings)), findings_(std::make_shared<std::vector<Finding>>(std::move(findings))) {}

Half::Half(double value) { store_float(Scalar::F16, value, reinterpret_cast<std::byte*>(&bits)); }

Half::operator float() const {
  return static_cast<float>(to_double(load_number(Scalar::F16, reinterpret_cast<const std::byte*>(&bits))));
}

std::string Type::name() const {
  if (kind == Kind::Struct) return fmt::format("{}-byte struct", size);
  const std::string_view scalar = name_of(detail::scalar_of(*this));
  if (kind == Kind::Complex) return fmt::format("c{}_t", scalar);
  return width == 1 ? std::string(scalar) : fmt::format("{}{}", scalar, width);
}

namespace detail {

void throw_empty_handle() { throw InputError("this object was never given a value, or was moved from"); }

std::uint64_t checked_extent(std::int64_t extent) {
  if (extent < 0) throw InputError(fmt::format("a size cannot be negative, but one is {}", extent));
  return extent;
}

std::exception_ptr translate_exception() {
  try {
    throw;
  } catch (const core::CompileError& error) {
    return std::make_exception_ptr(
        CompileError(printable(fmt::format("{}\n{}", error.what(), trimmed(error.log())))));
  } catch (const core::InputError& error) {
    return std::make_exception_ptr(InputError(placed(error)));
  } catch (const core::BackendError& error) {
    return std::make_exception_ptr(BackendError(error.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    return std::make_exception_ptr(InputError(error.what()));
  } catch (...) {
    return std::current_exception();
  }
}

Finding to_public(const core::Finding& finding, DiagnosticWriter& writer) {
  return {.kind = std::string(name_of(finding.kind)),
          .is_error = finding.severity == Severity::Error,
          .message = finding.message,
          .file = finding.where.file,
          .line = finding.where.line,
          .column = finding.where.column,
          .kernel = finding.kernel,
          .count = finding.count,
          .work_item = finding.work_item,
          .text = writer.format(finding)};
}

unsigned components_of(Type type) {
  if (type.kind == Type::Kind::Struct) return type.size;
  return type.kind == Type::Kind::Complex ? 2 : type.width;
}

Scalar scalar_of(Type type) {
  using enum Scalar;
  constexpr std::array kSigned{I8, I16, I32, I64};
  constexpr std::array kUnsigned{U8, U16, U32, U64};
  constexpr std::array kReal{U8, F16, F32, F64};
  const std::size_t rank = std::countr_zero(type.size / components_of(type));
  if (rank >= kSigned.size()) throw InputError("numbers of more than 64 bits are not supported");
  if (type.kind == Type::Kind::Signed) return kSigned.at(rank);
  return (type.kind == Type::Kind::Unsigned ? kUnsigned : kReal).at(rank);
}

Type component_type(Type type) {
  return {type.kind == Type::Kind::Complex ? Type::Kind::Real : type.kind, type.size / components_of(type)};
}

ArrayType to_model(Type type, core::Shape shape) {
  if (shape.empty()) shape = {1};
  const bool is_axis = type.kind == Type::Kind::Struct || type.width == 3;
  if (is_axis) shape.push_back(components_of(type));
  return {{scalar_of(type), is_axis ? 1 : components_of(type)}, std::move(shape)};
}

std::string to_text(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

}  // namespace detail
}  // namespace kernscope::v1
