#include "emulator/compiler/frontend/ptx/emit/depot.hpp"

#include <bit>

#include "emulator/compiler/ir/source_info.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Local = SourceDeclarations::Local;

bool is_depot(std::string_view name) { return name.starts_with("__local_depot"); }
bool is_frame_pointer(const Operand& operand) { return operand.name == "%SP" || operand.name == "%SPL"; }

bool mentions_frame(const Operand& operand) {
  return is_frame_pointer(operand) || is_depot(operand.name) ||
         llvm::any_of(operand.elements, mentions_frame);
}

/// The compiler makes a variable's address in one step, and adds any index in another.
std::optional<std::uint64_t> start_taken_by(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const bool matches = instruction.opcode == "add" &&
                       instruction.modifiers == std::vector<std::string>{"u64"} && operands.size() == 3 &&
                       !instruction.guard && !mentions_frame(operands[0]) && is_frame_pointer(operands[1]) &&
                       operands[2].kind == Operand::Kind::Integer;
  return matches ? std::optional(operands[2].bits) : std::nullopt;
}

std::uint64_t access_size(const Instruction& access) {
  std::uint64_t components = 1;
  std::uint64_t bytes = 1;
  for (const std::string& modifier : access.modifiers) {
    if (modifier == "v2" || modifier == "v4" || modifier == "v8") components = modifier.back() - '0';
    if (const auto type = find_type(modifier)) bytes = bits_of(*type) / 8;
  }
  return components * bytes;
}

struct Uses {
  std::set<std::uint64_t> starts{0};
  std::set<std::uint64_t> taken;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> accesses;  ///< First byte and end.

  [[nodiscard]] bool is_crossed(std::uint64_t boundary) const {
    return llvm::any_of(accesses,
                        [&](const auto& bytes) { return bytes.first < boundary && boundary < bytes.second; });
  }

  /// Returns whether the instruction is one of the compiler's forms.
  bool add(const Instruction& instruction) {
    if (Depot::is_set_up_by(instruction)) return true;
    if (const auto start = start_taken_by(instruction)) {
      starts.insert(*start);
      taken.insert(*start);
      return true;
    }
    return llvm::all_of(instruction.operands, [&](const Operand& operand) {
      const bool is_direct = operand.kind == Operand::Kind::Address && is_frame_pointer(operand) &&
                             (instruction.opcode == "ld" || instruction.opcode == "st");
      if (is_direct) accesses.emplace_back(operand.bits, operand.bits + access_size(instruction));
      return is_direct || !mentions_frame(operand);
    });
  }
};

/// Adds the source's variables that nothing else starts or ends within.
std::map<std::uint64_t, Declaration> place_locals(std::vector<Local> locals, Uses& uses, std::uint64_t size) {
  std::map<std::uint64_t, Declaration> named;
  llvm::sort(locals, [](const Local& a, const Local& b) {
    return std::tie(b.size, a.declaration.name) < std::tie(a.size, b.declaration.name);
  });
  std::map<std::uint64_t, std::uint64_t> ends;
  for (const Local& local : locals) {
    const std::uint64_t end = local.offset + local.size;
    const auto next = uses.starts.upper_bound(local.offset);
    const auto before = ends.upper_bound(local.offset);
    const bool overlaps = (next != uses.starts.end() && *next < end) ||
                          (before != ends.begin() && std::prev(before)->second > local.offset);
    if (local.size == 0 || local.offset >= size || local.size > size - local.offset || overlaps ||
        uses.is_crossed(local.offset) || uses.is_crossed(end))
      continue;
    uses.starts.insert({local.offset, end});
    ends[local.offset] = end;
    named[local.offset] = local.declaration;
  }
  return named;
}

}  // namespace

bool Depot::is_set_up_by(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  if (operands.size() != 2 || !is_frame_pointer(operands[0]) || operands[1].kind != Operand::Kind::Name ||
      operands[1].bits != 0)
    return false;
  return instruction.opcode == "mov" ? is_depot(operands[1].name)
                                     : instruction.opcode == "cvta" && is_frame_pointer(operands[1]);
}

std::optional<Depot> Depot::split(const Function& function, const SourceDeclarations& declarations,
                                  Builder& entry) {
  const Variable* array = nullptr;
  Uses uses;
  for (const Statement& statement : function.body) {
    if (const auto* variable = std::get_if<Variable>(&statement);
        variable != nullptr && is_depot(variable->name)) {
      if (std::exchange(array, variable) != nullptr) return std::nullopt;
    }
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction != nullptr && !uses.add(*instruction)) return std::nullopt;
  }
  if (array == nullptr || *uses.starts.rbegin() >= array->size) return std::nullopt;
  if (llvm::any_of(uses.starts, [&](std::uint64_t start) { return uses.is_crossed(start); }))
    return std::nullopt;

  const std::span<const Local> locals = declarations.locals_of(function);
  auto named = place_locals({locals.begin(), locals.end()}, uses, array->size);
  uses.starts.insert(array->size);
  Depot depot;
  depot.addressed_ = std::move(uses.taken);
  for (auto start = uses.starts.begin(); *start < array->size; ++start) {
    const std::uint64_t size = *std::next(start) - *start;
    const bool may_be_scalar = size <= 8 && std::has_single_bit(size);
    llvm::AllocaInst* variable =
        entry.CreateAlloca(may_be_scalar ? static_cast<llvm::Type*>(entry.getIntNTy(8 * size))
                                         : llvm::ArrayType::get(entry.getInt8Ty(), size));
    set_declaration(*variable,
                    named.try_emplace(*start, Declaration{.name = "(private variable)"}).first->second);
    depot.variables_[*start] = variable;
  }
  return depot;
}

llvm::Value* Depot::variable_taken_by(const Instruction& instruction) const {
  const auto start = start_taken_by(instruction);
  return start ? variables_.at(*start) : nullptr;
}

llvm::Value* Depot::addressed_variable(std::uint64_t offset) const {
  return addressed_.contains(offset) ? variables_.at(offset) : nullptr;
}

llvm::Value* Depot::pointer_to(Builder& builder, const Operand& address) const {
  if (address.kind != Operand::Kind::Address || !is_frame_pointer(address)) return nullptr;
  const auto& [start, variable] = *std::prev(variables_.upper_bound(address.bits));
  return address.bits == start ? variable
                               : builder.CreatePtrAdd(variable, builder.getInt64(address.bits - start));
}

}  // namespace kernscope::core::emulator::ptx
