#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "emulator/compiler/frontend/opencl/debug_types.hpp"
#include "emulator/compiler/frontend/opencl/steps.hpp"
#include "emulator/compiler/ir/debug_marks.hpp"
#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

using InstructionSet = llvm::SmallPtrSet<const llvm::Value*, 16>;

/// To end lifetimes on the way out of a block, Clang notes a number for the way taken, and then branches on
/// it.
void add_cleanup_code(llvm::AllocaInst& slot, InstructionSet& cleanups) {
  if (!slot.getAllocatedType()->isIntegerTy(32) || !llvm::findDVRDeclares(&slot).empty()) return;
  InstructionSet code;
  for (const llvm::User* access : slot.users()) {
    const bool notes =
        llvm::isa<llvm::StoreInst>(access) && llvm::isa<llvm::ConstantInt>(access->getOperand(0));
    const bool branches = llvm::isa<llvm::LoadInst>(access) && access->hasOneUser() &&
                          llvm::isa<llvm::SwitchInst, llvm::ICmpInst>(access->user_back());
    if (!notes && !branches) return;
    code.insert(access);
    if (branches) code.insert(access->user_back());
  }
  cleanups.insert_range(code);
}

class Mapper {
 public:
  explicit Mapper(ProgramIR& program)
      : module_(*program.module), map_(*program.source_map), types_(map_.types) {}

  void run() {
    for (const llvm::DICompileUnit* unit : module_.debug_compile_units()) {
      for (const llvm::DIType* type : unit->getEnumTypes()) types_.read(type);
    }
    for (llvm::GlobalVariable& global : module_.globals()) add_global(global);
    for (llvm::Function& function : module_) {
      if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
      mark_lines(function);
      add_variables(function);
    }
  }

 private:
  std::uint32_t scope_of(const llvm::DIScope* scope) {
    const auto* local = llvm::dyn_cast_or_null<llvm::DILocalScope>(scope);
    if (local == nullptr) return kFileScope;
    local = local->getNonLexicalBlockFileScope();
    if (const std::uint32_t known = scopes_.lookup(local)) return known;
    const std::uint32_t added = map_.add_scope(scope_of(local->getScope()));
    return scopes_[local] = added;
  }

  std::uint32_t add(const llvm::DIVariable& source, SourceVariable variable) {
    variable.name = source.getName();
    variable.type = &types_.read(source.getType());
    variable.where = location_of(source);
    return map_.add_variable(scope_of(source.getScope()), std::move(variable));
  }

  void add_global(llvm::GlobalVariable& global) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> described;
    global.getDebugInfo(described);
    if (described.empty() || described.front()->getVariable()->getName().empty()) return;
    const llvm::DIVariable& source = *described.front()->getVariable();
    const std::uint32_t variable =
        add(source, {.is_in_memory = true, .program_variable = variable_index(global)});
    const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(source.getScope());
    if (scope != nullptr && !variable_index(global))
      local_arrays_[scope->getSubprogram()].emplace_back(variable, &global);
  }

  bool does_work(const llvm::Instruction& instruction) {
    if (!instruction.getDebugLoc() || instruction.getDebugLoc().getLine() == 0) return false;
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction))
      return is_jump_statement(text_, branch->getDebugLoc()) ||
             branch->getParent()->getSingleSuccessor() == branch->getParent();
    return !llvm::isa<llvm::PHINode, llvm::AllocaInst, llvm::LifetimeIntrinsic>(instruction);
  }

  void mark_lines(llvm::Function& function) {
    const auto with_scope = [this](const llvm::DILocation* location) {
      return location->cloneWithDiscriminator(scope_of(location->getScope()));
    };
    InstructionSet cleanups;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) add_cleanup_code(*slot, cleanups);
    }
    for (llvm::BasicBlock& block : function) {
      const llvm::DILocation* marked = nullptr;
      for (llvm::Instruction& instruction : block) {
        if (instruction.getDebugLoc()) instruction.setDebugLoc(with_scope(instruction.getDebugLoc()));
        llvm::updateLoopMetadataDebugLocations(instruction, [&](llvm::Metadata* part) -> llvm::Metadata* {
          const auto* location = llvm::dyn_cast<llvm::DILocation>(part);
          return location != nullptr ? const_cast<llvm::DILocation*>(with_scope(location)) : part;
        });
        if (instruction.getDebugLoc().get() == marked || cleanups.contains(&instruction) ||
            !does_work(instruction))
          continue;
        Builder builder(&instruction);
        mark_code(builder, map_);
        marked = instruction.getDebugLoc();
      }
    }
  }

  void home_scalar(llvm::AllocaInst& cell, std::uint32_t variable) {
    add_held_part(cell, {variable});
    for (llvm::User* user : llvm::to_vector(cell.users())) {
      Builder builder(llvm::cast<llvm::Instruction>(user)->getNextNode());
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
        assign(builder, map_, {variable}, store->getValueOperand());
      const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
      if (marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
        forget(builder, variable);
    }
  }

  void add_variables(llvm::Function& function) {
    llvm::SmallVector<const llvm::DbgVariableRecord*> records;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.isDbgDeclare() && record.getAddress() != nullptr &&
            !record.getVariable()->getName().empty())
          records.push_back(&record);
      }
    }
    auto in_memory = local_arrays_.lookup(function.getSubprogram());
    for (const llvm::DbgVariableRecord* record : records) {
      auto* cell = llvm::dyn_cast<llvm::AllocaInst>(record->getAddress());
      const bool is_scalar = cell != nullptr && can_be_ssa(*cell);
      const bool is_fixed =
          cell != nullptr ? cell->isStaticAlloca() : llvm::isa<llvm::Argument>(record->getAddress());
      const std::uint32_t variable =
          add(*record->getVariable(), {.is_argument = record->getVariable()->isParameter(),
                                       .is_in_memory = !is_scalar,
                                       .is_lost = !is_fixed});
      if (is_scalar) home_scalar(*cell, variable);
      if (!is_scalar && is_fixed) in_memory.emplace_back(variable, record->getAddress());
    }
    // Before the first statement, unless the variable's own place comes later.
    const auto start = function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (const auto& [variable, address] : in_memory) {
      auto* cell = llvm::dyn_cast<llvm::AllocaInst>(address);
      Builder builder(cell != nullptr && !cell->comesBefore(&*start) ? cell->getNextNode() : &*start);
      assign(builder, map_, {variable}, address);
    }
  }

  llvm::Module& module_;
  SourceMap& map_;
  TypeReader types_;
  core::SourceLines text_;
  llvm::DenseMap<const llvm::DILocalScope*, std::uint32_t> scopes_;
  llvm::DenseMap<const llvm::DISubprogram*, llvm::SmallVector<std::pair<std::uint32_t, llvm::Value*>>>
      local_arrays_;
};

}  // namespace

void map_source(ProgramIR& program) {
  program.source_map = std::make_shared<SourceMap>();
  Mapper(program).run();
}

}  // namespace kernscope::core::emulator::opencl
