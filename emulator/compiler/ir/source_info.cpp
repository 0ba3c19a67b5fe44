#include "emulator/compiler/ir/source_info.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/Path.h>

namespace kernscope::core::emulator {
namespace {

std::string path_of(const llvm::DIFile* file) {
  if (file == nullptr) return "";
  llvm::SmallString<128> path(file->getFilename());
  if (llvm::sys::path::is_relative(path)) {
    path = file->getDirectory();
    llvm::sys::path::append(path, file->getFilename());
  }
  llvm::sys::path::remove_dots(path);
  return path.str().str();
}

/// Fills in the shape and the element from a variable's type. The outermost typedef names the element.
void describe_type(const llvm::DIType* type, Declaration& declaration) {
  llvm::StringRef name;
  while (type != nullptr) {
    const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type);
    const auto* array = llvm::dyn_cast<llvm::DICompositeType>(type);
    if (name.empty()) name = type->getName();
    if (derived != nullptr && type->getTag() != llvm::dwarf::DW_TAG_pointer_type) {
      type = derived->getBaseType();
    } else if (array != nullptr && array->getTag() == llvm::dwarf::DW_TAG_array_type && !array->isVector()) {
      for (const llvm::DINode* axis : array->getElements()) {
        const auto* count = llvm::cast<llvm::DISubrange>(axis)->getCount().dyn_cast<llvm::ConstantInt*>();
        declaration.shape.push_back(count != nullptr ? count->getLimitedValue() : 0);
      }
      name = "";
      type = array->getBaseType();
    } else {
      const llvm::StringRef unnamed = derived != nullptr ? "pointer" : "element";
      declaration.element_name = name.empty() ? unnamed : name;
      declaration.element_size = std::max<std::uint64_t>(type->getSizeInBits() / 8, 1);
      return;
    }
  }
}

Declaration describe(const llvm::DIVariable& variable) {
  Declaration declaration{.name = variable.getName().str(), .where = location_of(variable)};
  describe_type(variable.getType(), declaration);
  declaration.is_scalar = declaration.shape.empty();
  return declaration;
}

constexpr llvm::StringLiteral kDeclaration = "kernscope.declaration";

Declaration unpack(const llvm::MDNode& node) {
  const auto text = [&](unsigned index) {
    return llvm::cast<llvm::MDString>(node.getOperand(index))->getString().str();
  };
  const auto* numbers = llvm::mdconst::extract<llvm::ConstantDataArray>(node.getOperand(3));
  Declaration declaration{.name = text(0),
                          .element_name = text(1),
                          .element_size = numbers->getElementAsInteger(0),
                          .where = {text(2), static_cast<unsigned>(numbers->getElementAsInteger(1))},
                          .is_scalar = numbers->getElementAsInteger(2) != 0};
  for (unsigned i = 3; i < numbers->getNumElements(); ++i)
    declaration.shape.push_back(numbers->getElementAsInteger(i));
  return declaration;
}

bool has_line(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

}  // namespace

const llvm::DILocation* nearest_location(const llvm::Instruction& instruction) {
  for (const llvm::Instruction* at = &instruction; at != nullptr; at = at->getNextNode()) {
    if (has_line(*at)) return at->getDebugLoc();
  }
  for (const llvm::Instruction* at = &instruction; at != nullptr; at = at->getPrevNode()) {
    if (has_line(*at)) return at->getDebugLoc();
  }
  return nullptr;
}

SourceLocation source_location(const llvm::DILocation* location) {
  if (location == nullptr) return {};
  return {path_of(location->getFile()), location->getLine(), location->getColumn()};
}

SourceLocation location_of(const llvm::DIVariable& variable) {
  return {path_of(variable.getFile()), variable.getLine()};
}

std::vector<Note> inlined_calls(const llvm::DILocation* location) {
  std::vector<Note> calls;
  for (; location != nullptr && location->getInlinedAt() != nullptr; location = location->getInlinedAt()) {
    const llvm::StringRef callee = location->getScope()->getSubprogram()->getName();
    calls.push_back(
        {source_location(location->getInlinedAt()), ("in '" + callee + "', called from here").str()});
  }
  return calls;
}

void set_declaration(llvm::Value& variable, const Declaration& declaration) {
  llvm::LLVMContext& context = variable.getContext();
  // The first is never 0, which would make the array a constant of another class.
  std::vector<std::uint64_t> numbers{std::max<std::uint64_t>(declaration.element_size, 1),
                                     declaration.where.line, declaration.is_scalar ? 1U : 0U};
  llvm::append_range(numbers, declaration.shape);
  llvm::MDNode* node = llvm::MDNode::get(
      context,
      {llvm::MDString::get(context, declaration.name), llvm::MDString::get(context, declaration.element_name),
       llvm::MDString::get(context, declaration.where.file),
       llvm::ConstantAsMetadata::get(llvm::ConstantDataArray::get(context, numbers))});
  if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&variable)) {
    global->setMetadata(kDeclaration, node);
  } else {
    llvm::cast<llvm::AllocaInst>(variable).setMetadata(kDeclaration, node);
  }
}

Declaration declaration_of(const llvm::GlobalVariable& global) {
  if (const llvm::MDNode* node = global.getMetadata(kDeclaration)) return unpack(*node);
  llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> described;
  global.getDebugInfo(described);
  Declaration declaration = described.empty() ? Declaration{} : describe(*described.front()->getVariable());
  if (declaration.name.empty()) declaration.name = global.isDeclaration() ? global.getName() : "(literal)";
  return declaration;
}

Declaration declaration_of(llvm::AllocaInst& variable) {
  if (const llvm::MDNode* node = variable.getMetadata(kDeclaration)) return unpack(*node);
  const auto records = llvm::findDVRDeclares(&variable);
  return records.empty() ? Declaration{.name = std::string(kTemporaryName)}
                         : describe(*records.front()->getVariable());
}

std::string plain_name(llvm::StringRef symbol) {
  const std::string name = llvm::demangle(symbol);
  return name.substr(0, name.find('('));
}

}  // namespace kernscope::core::emulator
