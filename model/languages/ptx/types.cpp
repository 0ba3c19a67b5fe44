#include "model/languages/ptx/types.hpp"

#include <array>

#include "model/support/text.hpp"

namespace kernscope::core::ptx {
namespace {

struct TypeRow {
  std::string_view name;
  unsigned bits;
};

// In the order of `Type`.
constexpr auto kRows = std::to_array<TypeRow>({
    {"pred", 1},   {"b8", 8},     {"b16", 16},    {"b32", 32},    {"b64", 64},    {"b128", 128}, {"u8", 8},
    {"u16", 16},   {"u32", 32},   {"u64", 64},    {"s8", 8},      {"s16", 16},    {"s32", 32},   {"s64", 64},
    {"f16", 16},   {"f16x2", 32}, {"bf16", 16},   {"bf16x2", 32}, {"tf32", 32},   {"f32", 32},   {"f64", 64},
    {"u16x2", 32}, {"s16x2", 32}, {"e4m3x2", 16}, {"e5m2x2", 16}, {"texref", 64},
});
static_assert(kRows.size() == static_cast<std::size_t>(Type::Handle) + 1);

}  // namespace

std::optional<Type> find_type(std::string_view name) {
  if (name == "samplerref" || name == "surfref") return Type::Handle;
  const TypeRow* row = find_named(kRows, name);
  if (row == nullptr) return std::nullopt;
  return static_cast<Type>(row - kRows.data());
}

std::string_view name_of(Type type) { return kRows[static_cast<std::size_t>(type)].name; }

unsigned bits_of(Type type) { return kRows[static_cast<std::size_t>(type)].bits; }

}  // namespace kernscope::core::ptx
