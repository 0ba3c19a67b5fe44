#include "emulator/compiler/ir/debug_marks.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr llvm::StringLiteral kHeldParts = "kernscope.holds";
constexpr llvm::StringLiteral kNewValue = "kernscope.new";

}  // namespace

void mark_code(Builder& builder, SourceMap& map, bool always_stops) {
  const SourceFrame frame = frames_at(builder.getCurrentDebugLocation()).front();
  CodeLine& line = map.lines[{frame.where.file, frame.where.line}];
  line.functions.insert(frame.function);
  if (!llvm::is_contained(line.scopes, frame.scope)) line.scopes.push_back(frame.scope);
  if (always_stops) {
    call_primitive(builder, Primitive::Statement, {operand(builder, Arrival::NewLine)});
  } else {
    call_primitive(builder, Primitive::Statement);
  }
}

bool is_jump_statement(core::SourceLines& text, const llvm::DILocation* location) {
  const SourceLocation where = source_location(location);
  const llvm::StringRef word =
      llvm::StringRef(text.line_at(where)).substr(std::max(where.column, 1U) - 1).take_while([](char letter) {
        return llvm::isAlnum(letter) || letter == '_';
      });
  return llvm::is_contained({"break", "continue", "goto", "return"}, word);
}

void assign(Builder& builder, const SourceMap& map, VariablePart part, llvm::Value* value) {
  const std::uint64_t room = map.variables[part.variable].home_size() - part.offset;
  llvm::Type* type = value->getType();
  if (type->isIntegerTy(1)) value = builder.CreateSExt(value, builder.getInt8Ty());
  if (type->isIntegerTy() && type->getIntegerBitWidth() > 8 * room)
    value = builder.CreateTrunc(value, builder.getIntNTy(8 * room));
  if (builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(value->getType()) > room) return;
  // The last operand becomes the value's never-written bits.
  call_primitive(builder, Primitive::Assign,
                 {builder.getInt32(part.variable), builder.getInt32(part.offset), value, builder.getFalse()});
}

bool only_feeds_home(const llvm::User& user) {
  if (llvm::isa<llvm::CastInst>(user))
    return !user.use_empty() &&
           llvm::all_of(user.users(), [](const llvm::User* next) { return only_feeds_home(*next); });
  return primitive_of(llvm::cast<llvm::Instruction>(user)) == Primitive::Assign;
}

void forget(Builder& builder, std::uint32_t variable) {
  call_primitive(builder, Primitive::Forget, {builder.getInt32(variable)});
}

void add_held_part(llvm::AllocaInst& cell, VariablePart part) {
  llvm::SmallVector<VariablePart> parts = held_parts(cell);
  if (llvm::none_of(parts, [&](const VariablePart& known) { return known.variable == part.variable; }))
    parts.push_back(part);
  Builder builder(cell.getContext());
  llvm::SmallVector<llvm::Metadata*> numbers;
  for (const auto& [variable, offset] : parts) {
    numbers.append({llvm::ConstantAsMetadata::get(builder.getInt32(variable)),
                    llvm::ConstantAsMetadata::get(builder.getInt32(offset))});
  }
  cell.setMetadata(kHeldParts, llvm::MDNode::get(cell.getContext(), numbers));
}

llvm::SmallVector<VariablePart> held_parts(const llvm::AllocaInst& cell) {
  const llvm::MDNode* node = cell.getMetadata(kHeldParts);
  const auto number = [&](unsigned index) -> std::uint32_t {
    return llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getZExtValue();
  };
  llvm::SmallVector<VariablePart> parts;
  for (unsigned i = 0; node != nullptr && i < node->getNumOperands(); i += 2)
    parts.push_back({number(i), number(i + 1)});
  return parts;
}

void mark_as_new_value(llvm::LoadInst& load) {
  load.setMetadata(kNewValue, llvm::MDNode::get(load.getContext(), {}));
}

bool is_new_value(const llvm::LoadInst& load) { return load.hasMetadata(kNewValue); }

SourceFrames frames_at(const llvm::DILocation* location) {
  SourceFrames frames;
  for (; location != nullptr; location = location->getInlinedAt()) {
    frames.push_back({source_location(location), location->getScope()->getSubprogram()->getName().str(),
                      location->getDiscriminator()});
  }
  return frames;
}

}  // namespace kernscope::core::emulator
