// The DWARF moves a variable from register to register, by ranges of the text. Looking a variable up in those
// would be wrong wherever the text's order is not the order of execution, so the start of a range, and any
// write to its register, count as assignments instead.

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "emulator/compiler/frontend/ptx/debug_marker.hpp"
#include "emulator/compiler/ir/debug_marks.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// Whether the register may have its value, by moves alone, from one that holds the variable.
bool may_be_copy_of(const llvm::AllocaInst& cell, std::uint32_t variable) {
  llvm::SmallSetVector<const llvm::Value*, 8> cells;
  cells.insert(&cell);
  for (std::size_t next = 0; next < cells.size();) {
    for (const llvm::User* user : cells[next++]->users()) {
      const llvm::Value* value = llvm::isa<llvm::StoreInst>(user) ? user->getOperand(0) : nullptr;
      while (llvm::isa_and_present<llvm::CastInst>(value))
        value = llvm::cast<llvm::CastInst>(value)->getOperand(0);
      const auto* load = llvm::dyn_cast_if_present<llvm::LoadInst>(value);
      const auto* source =
          load != nullptr ? llvm::dyn_cast<llvm::AllocaInst>(load->getPointerOperand()) : nullptr;
      if (source == nullptr) continue;
      if (llvm::any_of(held_parts(*source),
                       [&](const VariablePart& part) { return part.variable == variable; }))
        return true;
      cells.insert(source);
    }
  }
  return false;
}

class SourceMarker final : public DebugMarker {
 public:
  SourceMarker(FunctionScope& scope, const SourceBlocks& blocks)
      : scope_(scope), builder_(scope.builder), map_(*scope.module.program.source_map), all_(blocks) {
    const auto own = blocks.functions.find(scope.source.name);
    if (own != blocks.functions.end()) blocks_ = own->second;
    if (!blocks_.empty()) open_.push_back(&blocks_.front());
    for (const SourceBlock& block : blocks_) {
      if (&block != &blocks_.front() && block.start != block.end)
        starting_blocks_[block.start].push_back(&block);
      for (const Home& home : block.homes) {
        if (home.place.start != home.place.end) starting_homes_[home.place.start].push_back(&home);
      }
    }
  }

  void pass(const Label& label) override {
    std::erase_if(open_, [&](const SourceBlock* block) { return block->end == label.name; });
    std::erase_if(ranges_, [&](const Range& range) {
      if (range.home->place.end == label.name) home_writes(range);
      return range.home->place.end == label.name;
    });
    for (const SourceBlock* block : starting_blocks_[label.name]) {
      open_.push_back(block);
      enter(*block);
    }
    // The first label comes before the registers are declared.
    llvm::append_range(due_, starting_homes_[label.name]);
    if (has_begun_) start_due_ranges();
  }

  void begin(const Instruction& instruction) override {
    if (!std::exchange(has_begun_, true)) begin_function();
    const llvm::DILocation* location = builder_.getCurrentDebugLocation();
    if (location == nullptr) return;
    location = with_scopes(location);
    builder_.SetCurrentDebugLocation(location);
    const bool is_prologue = location->getColumn() == 0;
    const bool is_glue =
        instruction.opcode == "bra" && !instruction.guard && !is_jump_statement(text_, location);
    if (!is_prologue && !is_glue) mark_code(builder_, map_);
  }

  void finish() override {
    for (const Range& range : ranges_) home_writes(range);
    for (const auto& [load, variable] : first_reads_) {
      if (!may_be_copy_of(*llvm::cast<llvm::AllocaInst>(load->getPointerOperand()), variable))
        mark_as_new_value(*load);
    }
  }

 private:
  /// A register while it holds a variable.
  struct Range {
    const Home* home;
    llvm::AllocaInst* cell;
    llvm::SmallPtrSet<const llvm::User*, 4> earlier_users;
  };

  [[nodiscard]] llvm::AllocaInst* register_of(const Place& place) const {
    const Symbol* symbol = place.offset || place.symbol.empty() ? nullptr : scope_.find(place.symbol);
    return symbol != nullptr && symbol->is_register() && symbol->cells.size() == 1 ? symbol->cells.front()
                                                                                   : nullptr;
  }

  llvm::Value* address_of(const Place& place) {
    const std::uint64_t offset = place.offset.value_or(0);
    if (scope_.depot && place.symbol.starts_with("__local_depot"))
      return scope_.depot->pointer_to(builder_,
                                      {.kind = Operand::Kind::Address, .name = "%SP", .bits = offset});
    const Symbol* symbol = scope_.find(place.symbol);
    if (symbol == nullptr || symbol->memory == nullptr) return nullptr;
    return offset == 0 ? symbol->memory : builder_.CreatePtrAdd(symbol->memory, builder_.getInt64(offset));
  }

  void give_address(const Home& home) {
    llvm::Value* address = address_of(home.place);
    const auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(address);
    if (global != nullptr && variable_index(*global)) {
      map_.variables[home.variable].program_variable = variable_index(*global);
    } else if (address != nullptr && (global == nullptr || !global->isDeclaration() ||
                                      global->getAddressSpace() == kLocalAddressSpace)) {
      assign(builder_, map_, {home.variable}, address);
    }
  }

  void watch_register(const Home& home, llvm::AllocaInst& cell) {
    if (!map_.variables[home.variable].is_in_memory) add_held_part(cell, {home.variable});
    ranges_.push_back({&home, &cell, {llvm::from_range, cell.users()}});
  }

  void begin_function() {
    for (const Home& home : all_.file_homes) {
      const bool is_demoted = scope_.module.find_variable(home.place.symbol) == nullptr;
      if (home.place.offset && (scope_.source.is_kernel || is_demoted)) give_address(home);
    }
    for (const SourceBlock& block : blocks_) {
      for (const Home& home : block.homes) {
        if (home.place.offset) give_address(home);
        llvm::AllocaInst* cell = home.place.start.empty() ? register_of(home.place) : nullptr;
        if (cell != nullptr) watch_register(home, *cell);
      }
    }
    if (!blocks_.empty()) enter(blocks_.front());
    start_due_ranges();
  }

  void enter(const SourceBlock& block) {
    for (const std::uint32_t variable : map_.scopes[block.scope].variables) {
      const SourceVariable& source = map_.variables[variable];
      // An inlined call's arguments are set before its block starts.
      if (!source.is_in_memory && !source.is_argument && !source.is_lost) forget(builder_, variable);
    }
    for (const Home& home : block.homes) {
      if (home.place.symbol.empty() && home.place.start.empty()) give_constant(home);
    }
  }

  void give_constant(const Home& home) {
    assign(builder_, map_, {home.variable}, builder_.getInt64(home.place.constant));
  }

  void start_due_ranges() {
    llvm::SmallPtrSet<const llvm::AllocaInst*, 4> just_written;
    for (const Home* home : std::exchange(due_, {})) {
      if (home->place.symbol.empty()) give_constant(*home);
      llvm::AllocaInst* cell = register_of(home->place);
      if (cell == nullptr) continue;
      if (!cell->use_empty() && llvm::isa<llvm::StoreInst>(cell->user_back())) just_written.insert(cell);
      watch_register(*home, *cell);
      llvm::LoadInst* load = builder_.CreateLoad(cell->getAllocatedType(), cell);
      if (just_written.contains(cell)) first_reads_.emplace_back(load, home->variable);
      assign(builder_, map_, {home->variable}, load);
    }
  }

  void home_writes(const Range& range) const {
    for (llvm::User* user : range.cell->users()) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (store == nullptr || range.earlier_users.contains(store)) continue;
      Builder after(store->getParent(), std::next(store->getIterator()));
      assign(after, map_, {range.home->variable}, store->getValueOperand());
    }
  }

  /// Gives each of the location's frames the innermost open scope of its function.
  const llvm::DILocation* with_scopes(const llvm::DILocation* location) const {
    llvm::SmallVector<std::uint32_t> scopes;
    for (const SourceBlock* block : open_) {
      if (block->is_system) continue;
      if (block->is_function || scopes.empty()) scopes.emplace_back();
      scopes.back() = block->scope;
    }
    llvm::SmallVector<const llvm::DILocation*> frames;
    for (; location != nullptr; location = location->getInlinedAt()) frames.push_back(location);
    for (const auto [depth, frame] : llvm::enumerate(llvm::reverse(frames))) {
      location = llvm::DILocation::get(frame->getContext(), frame->getLine(), frame->getColumn(),
                                       frame->getScope(), const_cast<llvm::DILocation*>(location))
                     ->cloneWithDiscriminator(depth < scopes.size() ? scopes[depth] : kFileScope);
    }
    return location;
  }

  FunctionScope& scope_;
  Builder& builder_;
  SourceMap& map_;
  const SourceBlocks& all_;
  std::span<const SourceBlock> blocks_;
  core::SourceLines text_;
  std::map<std::string, std::vector<const SourceBlock*>> starting_blocks_;
  std::map<std::string, std::vector<const Home*>> starting_homes_;
  std::vector<const SourceBlock*> open_;
  std::vector<const Home*> due_;
  std::vector<Range> ranges_;
  /// By ranges that start after a write.
  std::vector<std::pair<llvm::LoadInst*, std::uint32_t>> first_reads_;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<DebugMarker> source_marker(FunctionScope& scope, const SourceBlocks& blocks) {
  return std::make_unique<SourceMarker>(scope, blocks);
}

}  // namespace kernscope::core::emulator::ptx
