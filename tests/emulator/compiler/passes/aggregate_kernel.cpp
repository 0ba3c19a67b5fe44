// Each statement is written as text and, at the same time, carried out on plain bytes for every work-item.
// Those bytes have no padding: only a union's members must lie as the compiler lays them, and they have none.

#include "tests/emulator/compiler/passes/aggregate_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>

namespace kernscope::core::test {
namespace {

constexpr std::size_t kItems = 16;
constexpr int kStatements = 40;

struct Type {
  enum class Kind : std::uint8_t { Number, Vector, Array, Struct, Union };
  Kind kind = Kind::Number;
  std::string name;  ///< Empty for an array.
  std::size_t size = 0;
  bool is_float = false;
  std::vector<const Type*> parts;
};

using Kind = Type::Kind;

struct Place {
  const Type* type;
  std::string text;
  std::string space;
  std::array<std::size_t, kItems> at{};  ///< In each work-item's bytes.
};

template <class Real, class Bits>
std::uint64_t combine_reals(std::uint64_t old, char operation, std::uint64_t value, bool& is_finite) {
  const auto a = std::bit_cast<Real>(static_cast<Bits>(old));
  const auto b = std::bit_cast<Real>(static_cast<Bits>(value));
  const Real result = operation == '+' ? a + b : a * b;
  is_finite &= std::isfinite(result);
  return std::bit_cast<Bits>(result);
}

class Generator {
 public:
  Generator(std::uint64_t seed, Api api) : random_(seed), is_cuda_(api == Api::Cuda) {
    for (const auto& [name, size] :
         {std::pair("uchar", 1U), {"uint", 4}, {"ulong", 8}, {"float", 4}, {"double", 8}})
      numbers_.push_back(&add({Kind::Number, name, size, name[0] != 'u'}));
  }

  AggregateKernel run() {
    for (int i = 0; i < 3; ++i) declare_pair(i == 0 ? vector() : any_type(2));
    for (int i = 0; i < kStatements; ++i) add_statement();
    std::vector<Place> all;
    for (const Place& root : roots_) list_numbers(root, all);
    AggregateKernel kernel{
        .range = fmt::format("{0}/{0}", kItems),
        .arguments = fmt::format("out=ulong[{}] pool=ulong[{}]", kItems * all.size(), pool_words_ + 1)};
    for (std::size_t i = 0; i < all.size(); ++i) {
      body_ += fmt::format("  out[{} + id] = {};\n", i * kItems, bits_of(all[i]));
      for (std::size_t item = 0; item < kItems; ++item) kernel.expected.push_back(load(all[i], item));
    }
    kernel.source = fmt::format(
        "{}{}{} void k({}ulong* out, {}ulong* pool) {{\n  const uint id = {};\n{}}}\n",
        is_cuda_ ? "typedef unsigned char uchar;\ntypedef unsigned uint;\ntypedef unsigned long ulong;\n"
                 : "",
        head_, is_cuda_ ? "__global__" : "kernel", space("global "), space("global "),
        is_cuda_ ? "threadIdx.x" : "get_global_id(0)", body_);
    return kernel;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  [[nodiscard]] std::string space(const char* qualifier) const { return is_cuda_ ? "" : qualifier; }
  const Type& add(Type type) { return types_.emplace_back(std::move(type)); }

  const Type& repeated(Kind kind, const Type& element, std::size_t count) {
    return add({kind, kind == Kind::Vector ? element.name + std::to_string(count) : "", element.size * count,
                false, std::vector(count, &element)});
  }

  const Type& vector() {
    constexpr auto kWidths = std::to_array<std::size_t>({2, 3, 4, 4, 3, 8, 16});
    const Type& element = *numbers_[below(numbers_.size())];
    return repeated(Kind::Vector, element,
                    kWidths.at(is_cuda_ ? below(element.size == 8 ? 2 : 4) : below(kWidths.size())));
  }

  const Type& record(Kind kind, const std::vector<const Type*>& members) {
    Type type{kind, fmt::format("T{}", types_.size()), 0, false, members};
    head_ += kind == Kind::Union ? "typedef union {" : "typedef struct {";
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Type& member = *members[i];
      head_ += member.kind == Kind::Array
                   ? fmt::format(" {} m{}[{}];", member.parts[0]->name, i, member.parts.size())
                   : fmt::format(" {} m{};", member.name, i);
      type.size = kind == Kind::Union ? member.size : type.size + member.size;
    }
    head_ += fmt::format(" }} {};\n", type.name);
    return add(type);
  }

  const Type& any_type(int depth) {
    const std::size_t choice = below(depth == 0 ? 2 : 6);
    if (choice == 0) return *numbers_[below(numbers_.size())];
    if (choice == 1) return vector();
    if (choice == 2) {
      return record(Kind::Union,
                    {&repeated(Kind::Array, *numbers_[1], 4), &repeated(Kind::Vector, *numbers_[3], 4),
                     &repeated(Kind::Array, *numbers_[0], 16), &repeated(Kind::Vector, *numbers_[2], 2)});
    }
    std::vector<const Type*> members;
    for (std::size_t count = 1 + below(3); members.size() < count;) {
      const Type& member = any_type(depth - 1);
      members.push_back(below(3) == 0 ? &repeated(Kind::Array, member, 1 + below(3)) : &member);
    }
    return record(Kind::Struct, members);
  }

  /// Two of a type, so that one can be copied to the other.
  void declare_pair(const Type& type) {
    const std::size_t where = below(5);
    for (int twin = 0; twin < 2; ++twin) {
      Place root{&type, fmt::format("v{}", roots_.size())};
      if (where == 0) {
        root.space = space("local ");
        body_ +=
            fmt::format("  {} {} {}[{}];\n", is_cuda_ ? "__shared__" : "local", type.name, root.text, kItems);
        root.text += "[id]";
      } else if (where == 1) {
        root.space = space("global ");
        body_ += fmt::format("  {0}{1}* {2} = ({0}{1}*)(pool + {3});\n", root.space, type.name, root.text,
                             pool_words_);
        pool_words_ += kItems * (type.size + 16) * 16;  // Room for any padding.
        root.text += "[id]";
      } else {
        body_ += fmt::format("  {} {};\n", type.name, root.text);
      }
      root.at.fill(memory_[0].size());
      for (std::string& bytes : memory_) bytes.resize(bytes.size() + type.size);
      roots_.push_back(root);
      std::vector<Place> numbers;
      list_numbers(root, numbers);
      for (const Place& number : numbers) {
        const std::size_t start = below(50);
        body_ += fmt::format("  {} = id + {};\n", number.text, start);
        for (std::size_t item = 0; item < kItems; ++item)
          store(number, item, from_integer(*number.type, item + start));
      }
    }
  }

  static std::uint64_t from_integer(const Type& type, std::size_t value) {
    if (!type.is_float) return value;
    return type.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                          : std::bit_cast<std::uint64_t>(static_cast<double>(value));
  }

  [[nodiscard]] std::string bits_of(const Place& number) const {
    if (!number.type->is_float) return number.text;
    if (is_cuda_)
      return (number.type->size == 4 ? "__float_as_uint(" : "__double_as_longlong(") + number.text + ")";
    return (number.type->size == 4 ? "as_uint(" : "as_ulong(") + number.text + ")";
  }

  [[nodiscard]] std::uint64_t load(const Place& number, std::size_t item) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &memory_.at(item)[number.at.at(item)], number.type->size);
    return bits;
  }

  void store(const Place& number, std::size_t item, std::uint64_t bits) {
    std::memcpy(&memory_.at(item)[number.at.at(item)], &bits, number.type->size);
  }

  static std::string swizzle(const Type& vector, const std::vector<std::size_t>& lanes) {
    std::string text = vector.parts.size() <= 4 ? "." : ".s";
    for (const std::size_t lane : lanes)
      text += (vector.parts.size() <= 4 ? "xyzw" : "0123456789abcdef")[lane];
    return text;
  }

  static Place part_of(Place place, std::size_t index) {
    const Type& whole = *place.type;
    for (std::size_t i = 0; i < index && whole.kind != Kind::Union; ++i) {
      for (std::size_t& at : place.at) at += whole.parts[i]->size;
    }
    place.type = whole.parts[index];
    if (whole.kind == Kind::Vector) {
      place.text += swizzle(whole, {index});
    } else {
      place.text += whole.kind == Kind::Array ? fmt::format("[{}]", index) : fmt::format(".m{}", index);
    }
    return place;
  }

  static void list_numbers(const Place& place, std::vector<Place>& numbers) {
    if (place.type->kind == Kind::Number) numbers.push_back(place);
    const std::size_t count = place.type->kind == Kind::Union ? 1 : place.type->parts.size();
    for (std::size_t i = 0; i < count; ++i) list_numbers(part_of(place, i), numbers);
  }

  Place any_part_of(const Place& whole) {
    const std::size_t count = whole.type->parts.size();
    const std::size_t index = below(count);
    const bool may_vary = whole.type->kind == Kind::Array || (whole.type->kind == Kind::Vector && !is_cuda_);
    if (!may_vary || below(whole.type->kind == Kind::Array ? 2 : 8) != 0) return part_of(whole, index);
    Place part{whole.type->parts[0], fmt::format("{}[(id + {}) % {}]", whole.text, index, count), whole.space,
               whole.at};
    for (std::size_t item = 0; item < kItems; ++item)
      part.at.at(item) += (item + index) % count * part.type->size;
    return part;
  }

  /// Some numbers within `place`, and the words for them all.
  std::pair<std::string, std::vector<Place>> any_target(Place place) {
    while (place.type->kind > Kind::Vector) place = any_part_of(place);
    const Type& type = *place.type;
    if (type.kind == Kind::Vector && (is_cuda_ || below(2) == 0)) place = any_part_of(place);
    if (place.type->kind == Kind::Number) return {place.text, {place}};
    std::vector<std::size_t> lanes(type.parts.size());
    std::iota(lanes.begin(), lanes.end(), 0);
    std::string text = place.text;
    if (const std::size_t form = below(6); form == 0 && lanes.size() % 2 == 0) {
      std::erase_if(lanes, [](std::size_t lane) { return lane % 2 == 0; });
      text += ".odd";
    } else if (form == 1 && lanes.size() % 2 == 0) {
      lanes.resize(lanes.size() / 2);
      text += ".lo";
    } else if (form != 2) {
      for (std::size_t i = 1; i < lanes.size(); ++i) std::swap(lanes[i], lanes[below(i + 1)]);
      lanes.resize(std::min(lanes.size(), 2 + below(3)));
      text += swizzle(type, lanes);
    }
    std::vector<Place> numbers;
    numbers.reserve(lanes.size());
    for (const std::size_t lane : lanes) numbers.push_back(part_of(place, lane));
    return {text, numbers};
  }

  /// A number of that type from anywhere, or a constant. Fills in its value for each work-item.
  std::string any_value(const Type& type, std::array<std::uint64_t, kItems>& values) {
    for (int tries = 0; tries < 3; ++tries) {
      Place place = roots_[below(roots_.size())];
      while (place.type->kind != Kind::Number) place = any_part_of(place);
      if (place.type != &type) continue;
      for (std::size_t item = 0; item < kItems; ++item) values.at(item) = load(place, item);
      return place.text;
    }
    const std::size_t constant = 1 + below(9);
    values.fill(from_integer(type, constant));
    return fmt::format("({}){}", type.name, constant);
  }

  /// Changes part of `*p`, which is `place`, by `v`. Returns the statement, and v's type and value.
  std::array<std::string, 3> update(Place place, const std::array<bool, kItems>& is_active) {
    place.text = "(*p)";
    const auto [target, numbers] = any_target(place);
    const Type& type = *numbers.front().type;
    const char operation = "==+*"[below(4)];
    std::vector<std::array<std::uint64_t, kItems>> values(numbers.size());
    std::vector<std::string> words;
    words.reserve(values.size());
    for (auto& value : values) words.push_back(any_value(type, value));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      for (std::size_t item = 0; item < kItems; ++item) {
        if (is_active.at(item))
          store(numbers[i], item, combine(type, load(numbers[i], item), operation, values[i].at(item)));
      }
    }
    const std::string name = numbers.size() == 1 ? type.name : type.name + std::to_string(numbers.size());
    return {fmt::format("{} {}= v;", target, operation == '=' ? "" : std::string(1, operation)), name,
            fmt::format("({})({})", name, fmt::join(words, ", "))};
  }

  std::uint64_t combine(const Type& type, std::uint64_t old, char operation, std::uint64_t value) {
    if (operation == '=') return value;
    if (!type.is_float) return operation == '+' ? old + value : old * value;
    return type.size == 4 ? combine_reals<float, std::uint32_t>(old, operation, value, is_finite_)
                          : combine_reals<double, std::uint64_t>(old, operation, value, is_finite_);
  }

  void copy(const Place& to, const Place& from, const std::array<bool, kItems>& is_active) {
    for (std::size_t item = 0; item < kItems; ++item) {
      std::string& bytes = memory_.at(item);
      if (is_active.at(item)) std::memmove(&bytes[to.at.at(item)], &bytes[from.at.at(item)], to.type->size);
    }
  }

  std::string any_statement(const std::array<bool, kItems>& is_active) {
    const std::size_t index = below(roots_.size());
    Place place = roots_[index];
    Place twin = roots_[index ^ 1];
    while (place.type->kind > Kind::Vector && (place.type->kind == Kind::Array || below(2) == 0)) {
      // C++ lets a union's members alias only where they are reached through the union.
      if (is_cuda_ && place.type->kind == Kind::Union) break;
      const auto state = random_;
      twin = any_part_of(twin);
      random_ = state;
      place = any_part_of(place);
    }
    const std::string pointer = place.space + place.type->name + "*";
    const std::string helper = fmt::format("h{}", head_.size());
    const std::string storage = is_cuda_ && below(2) == 0 ? "__forceinline__ " : "";
    const std::size_t form = below(7);
    if (form == 0) {
      copy(place, twin, is_active);
      return fmt::format("{} = {};", place.text, twin.text);
    }
    if (form == 1) {
      // The argument is read before the result is stored, and the helper changes only its own copy.
      Place own{place.type};
      own.at.fill(memory_[0].size());
      for (std::string& bytes : memory_) bytes.resize(bytes.size() + own.type->size);
      copy(own, twin, is_active);
      const auto [change, type, value] = update(own, is_active);
      copy(place, own, is_active);
      head_ +=
          fmt::format("{0}{1} {2}({1} own, {3} v, uint id) {{\n  {1}* p = &own;\n  {4}\n  return own;\n}}\n",
                      storage, own.type->name, helper, type, change);
      return fmt::format("{} = {}({}, {}, id);", place.text, helper, twin.text, value);
    }
    std::string address = "&" + place.text;
    if (form == 2) {
      address = fmt::format("id % 2 ? &{} : {}", twin.text, address);
      for (std::size_t item = 1; item < kItems; item += 2) place.at.at(item) = twin.at.at(item);
    }
    const auto [change, type, value] = update(place, is_active);
    if (form == 3)
      return fmt::format("{{ {} v = {}; {}{} }}", type, value, place.text,
                         change.substr(std::strlen("(*p)")));
    if (form == 4)
      return fmt::format("{{ {} v = {}; {} p = {}; {} }}", type, value, pointer, address, change);
    head_ += fmt::format("{}void {}({} p, {} v, uint id) {{ {} }}\n", storage, helper, pointer, type, change);
    return fmt::format("{}({}, {}, id);", helper, address, value);
  }

  void add_statement() {
    const std::size_t divisor = below(3) == 0 ? 2 + below(3) : 1;
    std::array<bool, kItems> is_active{};
    for (std::size_t item = 0; item < kItems; item += divisor) is_active.at(item) = true;
    const auto before = memory_;
    is_finite_ = true;
    const std::string statement = any_statement(is_active);
    // Which NaN an operation gives is not specified.
    if (!is_finite_) {
      memory_ = before;
      return;
    }
    body_ += divisor == 1 ? fmt::format("  {}\n", statement)
                          : fmt::format("  if (id % {} == 0) {}\n", divisor, statement);
  }

  std::mt19937_64 random_;
  bool is_cuda_;
  std::deque<Type> types_;
  std::vector<const Type*> numbers_;
  std::vector<Place> roots_;
  std::array<std::string, kItems> memory_;
  std::size_t pool_words_ = 0;
  bool is_finite_ = true;
  std::string head_;
  std::string body_;
};

}  // namespace

AggregateKernel aggregate_kernel(std::uint64_t seed, Api api) { return Generator(seed, api).run(); }

}  // namespace kernscope::core::test
