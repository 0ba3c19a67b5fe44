// PTX has no types: `list->items[i]` is "list + 4 * i". But a -G build describes its variables, and leaves
// each step of an address apart. So a register that holds a `List*`, plus an index that is scaled by 4, has
// entered the member `items`.
//
// `((int*)list)[i]` gives the very same instructions, and may roam the whole struct. Therefore an address is
// held to a member only if its statement in the source also names that member.

#include "emulator/compiler/frontend/ptx/source_types.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kernscope::core::emulator::ptx {
namespace {

using Kind = DebugType::Kind;

/// Damaged types can hold themselves.
constexpr unsigned kMaxNesting = 64;
constexpr unsigned kMaxStatementLines = 16;

const DebugType& innermost(const DebugType& type) {
  const DebugType* inner = &type;
  while (inner->kind == Kind::Array) inner = inner->element;
  return *inner;
}

bool is_word_letter(char letter) { return letter == '_' || llvm::isAlnum(letter); }

bool has_pointer_cast(llvm::StringRef statement) {
  return statement.contains("*)") || statement.contains("* )") || statement.contains("&)") ||
         statement.contains("_cast");
}

bool is_in_union(const DebugType& record) {
  return record.fields->size() > 1 && llvm::all_of(*record.fields, [](const DebugType::Field& field) {
           return field.offset == 0 && !field.name.empty() && field.bits == 0;
         });
}

bool has_open_end(const DebugType& record, const DebugType::Field& field) {
  return field.type->kind == Kind::Array &&
         is_open_ended(field.type->count, &field == &record.fields->back() || is_in_union(record));
}

/// Whether an index of this stride steps along one of the array's axes.
bool steps_along(const DebugType& array, std::uint64_t stride) {
  return array.kind == Kind::Array && (array.element->size == stride || steps_along(*array.element, stride));
}

bool has_64_bits(const Instruction& instruction) {
  return !instruction.modifiers.empty() &&
         llvm::is_contained({"u64", "s64", "b64"}, instruction.modifiers.back());
}

bool is_constant(const Operand& operand) { return operand.kind == Operand::Kind::Integer; }

/// A large struct is copied or cleared by a loop of one block. The source's own loops have more.
std::set<const Instruction*> in_copy_loops(const Function& function) {
  std::set<const Instruction*> found;
  std::vector<const Instruction*> block;
  std::string_view start;
  for (const Statement& statement : function.body) {
    if (const auto* label = std::get_if<Label>(&statement)) {
      start = label->name;
      block.clear();
    } else if (const auto* instruction = std::get_if<Instruction>(&statement)) {
      block.push_back(instruction);
      if (instruction->opcode == "bra" && !instruction->operands.empty() &&
          instruction->operands[0].name == start)
        found.insert(block.begin(), block.end());
    }
  }
  return found;
}

}  // namespace

SourceTypes::SourceTypes(ModuleScope& module, const Function& function) : module_(module) {
  if (!module.module.debug) return;
  static const SourceDeclarations::FunctionTypes none;
  const auto known = module.declarations.function_types.find(function.name);
  types_ = known != module.declarations.function_types.end() ? &known->second : &none;
  if (types_->parameters.size() == function.parameters.size()) {
    for (const auto [parameter, type] : llvm::zip(function.parameters, types_->parameters))
      places_[parameter.name] = {type};
  }
  for (const SourceDeclarations::Local& local : module.declarations.locals_of(function))
    locals_[static_cast<std::int64_t>(local.offset)] = &local;
  find_arguments(function);
  copying_ = in_copy_loops(function);
}

void SourceTypes::find_arguments(const Function& function) {
  std::map<std::string, const Instruction*> stores;
  for (const Statement& statement : function.body) {
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr || instruction->operands.size() < 2) continue;
    const std::vector<Operand>& operands = instruction->operands;
    if (instruction->opcode == "st") stores[operands.front().name] = instruction;
    if (instruction->opcode != "call") continue;
    const auto callee = module_.declarations.function_types.find(operands[operands.size() - 2].name);
    if (callee == module_.declarations.function_types.end() ||
        callee->second.parameters.size() != operands.back().elements.size())
      continue;
    for (const auto [argument, type] : llvm::zip(operands.back().elements, callee->second.parameters)) {
      if (type != nullptr) arguments_[stores[argument.name]] = pointee_of(*type);
    }
  }
}

// A mark gives the line on which its statement starts.
void SourceTypes::mark(const LineMark& mark) {
  if (types_ == nullptr || mark.point.line == 0) return;
  statement_.clear();
  if (!module_.lines.is_users(mark.point.file)) return;
  SourceLocation where{module_.module.files.at(mark.point.file), mark.point.line};
  for (; where.line - mark.point.line < kMaxStatementLines &&
         statement_.find_first_of(";{") == std::string::npos;
       ++where.line)
    statement_.append(module_.texts.line_at(where)).push_back(' ');
}

const DebugType* SourceTypes::descend(Place place, std::vector<Candidate>& arrays) {
  for (unsigned depth = 0; place.type != nullptr && depth < kMaxNesting; ++depth) {
    const DebugType& type = innermost(*place.type);
    if (type.kind != Kind::Record) return &type;
    const auto size = static_cast<std::int64_t>(type.size);
    if (size <= 0 || type.fields->empty()) break;
    const bool runs_on = place.offset >= 0 && has_open_end(type, type.fields->back());
    const auto offset = static_cast<std::uint64_t>(runs_on ? place.offset : llvm::mod(place.offset, size));
    place = {};
    for (const DebugType::Field& field : *type.fields) {
      if (offset < field.offset || (offset - field.offset >= field.type->size && !has_open_end(type, field)))
        continue;
      const auto inside = static_cast<std::int64_t>(offset - field.offset);
      if (field.type->kind == Kind::Array) arrays.push_back({&field, &type, inside});
      if (!is_in_union(type)) place = {field.type, inside};
    }
  }
  return nullptr;
}

SourceTypes::Place SourceTypes::place_of(const Operand& operand) const {
  const auto offset = static_cast<std::int64_t>(operand.bits);
  if (operand.name == "%SP") {
    const auto next = locals_.upper_bound(offset);
    if (next == locals_.begin()) return {};
    const auto& [start, local] = *std::prev(next);
    return std::cmp_less(offset - start, local->size) ? Place{local->type, offset - start} : Place{};
  }
  if (const auto known = places_.find(operand.name); known != places_.end())
    return {known->second.type, known->second.offset + offset};
  const auto variable = module_.declarations.variable_types.find(operand.name);
  return variable != module_.declarations.variable_types.end() ? Place{variable->second, offset} : Place{};
}

bool SourceTypes::is_named(const Candidate& array, bool with_subscript) const {
  const llvm::StringRef text = statement_;
  const std::string& name = array.field->name;
  if (name.empty() || (array.field->offset == 0 && has_pointer_cast(text))) return false;
  for (std::size_t at = text.find(name); at != llvm::StringRef::npos; at = text.find(name, at + 1)) {
    const llvm::StringRef rest = text.substr(at + name.size());
    if ((at != 0 && is_word_letter(text[at - 1])) || (!rest.empty() && is_word_letter(rest.front())))
      continue;
    if (with_subscript || !rest.ltrim().starts_with("[") || text.take_front(at).contains('&')) return true;
  }
  return false;
}

void SourceTypes::hold(Emitter& emitter, const Operand& base, const Candidate& array) {
  if (has_open_end(*array.record, *array.field)) return;
  std::vector<Member>& members = module_.program.members;
  const auto [known, is_new] = module_.member_indices.try_emplace(array.field, members.size());
  if (is_new) {
    const DebugType& element = innermost(*array.field->type);
    Member member{{array.field->name, element.name, std::max<std::uint64_t>(element.size, 1)},
                  is_in_union(*array.record) ? array.record->size : array.field->type->size};
    for (const DebugType* axis = array.field->type; axis != &element; axis = axis->element)
      member.declaration.shape.push_back(axis->count);
    members.push_back(std::move(member));
  }
  emitter.held = {base.name, array.offset, known->second};
}

SourceTypes::Place SourceTypes::index(Emitter& emitter, const Operand& base, const Operand& step) {
  const Place place = place_of(base);
  const auto scaled = strides_.find(step.name);
  const std::uint64_t stride = scaled != strides_.end() ? scaled->second : 1;
  const std::uint64_t size = innermost(*place.type).size;
  if (size != 0 && stride % size == 0) return place;
  std::vector<Candidate> arrays;
  descend(place, arrays);
  for (const Candidate& array : arrays) {
    if (!steps_along(*array.field->type, stride) || !is_named(array, true)) continue;
    hold(emitter, base, array);
    return {array.field->type, array.offset};
  }
  return {};
}

/// `base + step` becomes a variable or an argument that points to `pointee`.
void SourceTypes::decay(Emitter& emitter, const Operand& base, std::int64_t step, const DebugType& pointee) {
  Place place = place_of(base);
  place.offset += step;
  std::vector<Candidate> arrays;
  descend(place, arrays);
  for (Candidate& array : arrays) {
    const bool is_element = pointee.size != 0 && steps_along(*array.field->type, pointee.size) &&
                            innermost(pointee).fields == innermost(*array.field->type).fields;
    if (!is_element || !is_named(array, false)) continue;
    array.offset -= step;
    hold(emitter, base, array);
    return;
  }
}

SourceTypes::Place SourceTypes::derive(Emitter& emitter) {
  const Instruction& instruction = emitter.instruction;
  const std::string& opcode = instruction.opcode;
  const std::vector<Operand>& operands = instruction.operands;
  const Operand& source = operands[1];
  if (opcode == "ld") {
    std::vector<Candidate> ignored;
    const DebugType* loaded = has_64_bits(instruction) ? descend(place_of(source), ignored) : nullptr;
    return {loaded != nullptr ? pointee_of(*loaded) : nullptr};
  }
  const bool moves = operands.size() == 2 && (opcode == "mov" || opcode == "cvt" || opcode == "cvta");
  if (!moves && (opcode != "add" || operands.size() != 3 || !has_64_bits(instruction))) return {};
  if (!moves && !is_constant(operands[2])) {
    const bool is_first = place_of(source).type != nullptr;
    if (is_first == (place_of(operands[2]).type != nullptr)) return {};
    return is_first ? index(emitter, source, operands[2]) : index(emitter, operands[2], source);
  }
  Operand moved = source;
  if (!moves) moved.bits += operands[2].bits;
  const auto pointee = types_->pointees.find(operands[0].name);
  if (pointee != types_->pointees.end() && pointee->second != nullptr && has_64_bits(instruction) &&
      source.name != "%SP")
    decay(emitter, source, static_cast<std::int64_t>(moved.bits - source.bits), *pointee->second);
  return place_of(moved);
}

void SourceTypes::follow_store(Emitter& emitter) {
  const Instruction& store = emitter.instruction;
  const Place target = place_of(store.operands[0]);
  const auto argument = arguments_.find(&store);
  const DebugType* pointee = argument != arguments_.end() ? argument->second : nullptr;
  // An inlined function's parameter may lie in the depot.
  if (store.operands[0].name == "%SP" && target.type != nullptr) pointee = pointee_of(*target.type);
  if (pointee != nullptr && has_64_bits(store)) decay(emitter, store.operands[1], 0, *pointee);

  // Bytes, and what is cast or copied with memcpy, may hold anything.
  const DebugType* number = target.type != nullptr ? &innermost(*target.type) : nullptr;
  const auto type = store.modifiers.empty() ? std::nullopt : find_type(store.modifiers.back());
  if (number != nullptr && number->is_scalar() && number->size > 1 && type &&
      bits_of(*type) == 8 * number->size && store.operands[1].kind == Operand::Kind::Name &&
      !has_pointer_cast(statement_) && statement_.find("memcpy") == std::string::npos)
    emitter.store_role = StoreRole::Assignment;
}

void SourceTypes::follow(Emitter& emitter) {
  const Instruction& instruction = emitter.instruction;
  const std::vector<Operand>& operands = instruction.operands;
  if (types_ == nullptr || operands.size() < 2 || copying_.contains(&instruction)) return;
  if (instruction.opcode == "st") {
    if (!statement_.empty()) follow_store(emitter);
    return;
  }
  if (operands[0].kind != Operand::Kind::Name) return;
  const std::string& result = operands[0].name;
  const Place derived = derive(emitter);
  const auto declared = types_->pointees.find(result);
  places_[result] = declared != types_->pointees.end() ? Place{declared->second} : derived;
  strides_.erase(result);
  if (operands.size() != 3 || !is_constant(operands[2])) return;
  if (instruction.opcode == "mul") strides_[result] = operands[2].bits;
  if (instruction.opcode == "shl" && operands[2].bits < 64)
    strides_[result] = std::uint64_t{1} << operands[2].bits;
}

}  // namespace kernscope::core::emulator::ptx
