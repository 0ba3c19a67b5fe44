#include <fmt/format.h>
#include <llvm/IR/ReplaceConstant.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

/// The uses of `global` in the user's own code.
llvm::SmallVector<llvm::Use*> checked_uses(llvm::GlobalVariable& global) {
  llvm::SmallVector<llvm::Use*> uses;
  for (llvm::Use& use : global.uses()) {
    const auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user != nullptr && !is_opaque(*user->getFunction())) uses.push_back(&use);
  }
  return uses;
}

ObjectInfo describe(const Kernel& kernel, const llvm::GlobalVariable& global, const llvm::Instruction& user) {
  ObjectInfo object{.declaration = declaration_of(global), .variable = variable_index(global)};
  object.is_dynamic_shared = kernel.tables.api == Api::Cuda && global.isDeclaration() &&
                             global.getAddressSpace() == kLocalAddressSpace;
  if ((global.isDeclaration() && !object.is_dynamic_shared) ||
      (!object.variable && global.getAddressSpace() != kLocalAddressSpace)) {
    throw InputError(source_location(nearest_location(user)),
                     fmt::format("variable '{}' is declared but never defined", object.declaration.name));
  }
  object.size = kernel.data_layout().getTypeAllocSize(global.getValueType());
  object.space = global.isConstant() ? Space::Constant : Space::Global;
  if (!object.variable) object.space = Space::Local;
  return object;
}

/// A constant that holds no address can stay in the module, where the optimiser sees its values.
llvm::Value* direct_host_address(const Kernel& kernel, llvm::GlobalVariable& global,
                                 const ObjectInfo& object) {
  constexpr std::uint64_t kLargest = 1 << 16;
  if (!object.variable) return nullptr;
  const ProgramVariable& variable = kernel.program.variables[*object.variable];
  return variable.is_compiled_in && variable.pointers.empty() && object.size <= kLargest ? &global : nullptr;
}

}  // namespace

void name_variables(Kernel& kernel) {
  kernel.object_hosts.resize(kernel.tables.objects.size());
  llvm::SmallVector<llvm::Constant*> globals(llvm::make_pointer_range(kernel.module->globals()));
  llvm::convertUsersOfConstantsToInstructions(globals);
  for (llvm::GlobalVariable& global : kernel.module->globals()) {
    const auto uses = checked_uses(global);
    if (uses.empty()) continue;
    const std::size_t index = kernel.tables.objects.size();
    kernel.tables.objects.push_back(
        describe(kernel, global, *llvm::cast<llvm::Instruction>(uses.front()->getUser())));
    kernel.object_hosts.push_back(direct_host_address(kernel, global, kernel.tables.objects.back()));
    llvm::DenseMap<llvm::Function*, llvm::Value*> starts;
    for (llvm::Use* use : uses) {
      llvm::Function* function = llvm::cast<llvm::Instruction>(use->getUser())->getFunction();
      llvm::Value*& start = starts[function];
      if (start == nullptr) {
        Builder builder(&function->getEntryBlock(), function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        start = call_primitive(builder, Primitive::Object, {builder.getInt32(index)}, global.getType());
      }
      use->set(start);
    }
  }
}

}  // namespace kernscope::core::emulator
