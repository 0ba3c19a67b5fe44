// Most private structs and arrays are filled in before anything reads them. Such a variable can hold
// never-written bits only if some are stored in it, and otherwise needs no shadow. In code that passes
// structs by value, their shadows would be most of what is compiled.

#include <llvm/IR/Dominators.h>

#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::size_t kMostStoresTried = 64;

struct ByteRange {
  std::uint64_t start;
  std::uint64_t end;
};

std::optional<ByteRange> fixed_range(const Access& access) {
  const auto* offset = llvm::dyn_cast<llvm::ConstantInt>(access.target.offset);
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.size);
  // What may be refused stands for nothing.
  if (offset == nullptr || size == nullptr || access.refused != nullptr) return std::nullopt;
  return ByteRange{offset->getZExtValue(), offset->getZExtValue() + size->getZExtValue()};
}

/// A store that comes after the variable's birth and before a read does so in each of its lives.
bool is_written_first(const ObjectInfo& object, const llvm::Instruction& birth,
                      llvm::ArrayRef<const Access*> accesses, const llvm::DominatorTree& dominators) {
  llvm::SmallVector<std::pair<ByteRange, const Access*>> stores;
  for (const Access* access : accesses) {
    const std::optional<ByteRange> extent = fixed_range(*access);
    if (extent && access->kind == AccessKind::Write && components_of(*access->instruction) == 0 &&
        stores.size() < kMostStoresTried && dominators.dominates(&birth, access->instruction))
      stores.emplace_back(*extent, access);
  }
  llvm::sort(stores, [](const auto& a, const auto& b) { return a.first.start < b.first.start; });
  return llvm::all_of(accesses, [&](const Access* read) {
    if (!reads(read->kind)) return true;
    ByteRange open = fixed_range(*read).value_or(ByteRange{0, object.size});
    for (const auto& [extent, store] : stores) {
      // A copy writes its destination even where its source is refused, so its `host` is what counts.
      if (extent.start <= open.start && extent.end > open.start && store->instruction != read->instruction &&
          dominators.dominates(llvm::cast<llvm::Instruction>(store->host), read->instruction))
        open.start = extent.end;
    }
    return open.start >= open.end;
  });
}

}  // namespace

std::vector<bool> find_written_variables(const Kernel& kernel, const Pointers& pointers,
                                         const std::vector<Access>& accesses) {
  const std::vector<ObjectInfo>& objects = kernel.tables.objects;
  std::vector<bool> is_written(objects.size());
  // The debugger shows the definedness of every variable.
  if (!kernel.specialisation.uninit || kernel.specialisation.stepping != Stepping::Off) return is_written;
  std::vector<llvm::SmallVector<const Access*>> own_accesses(objects.size());
  for (const Access& access : accesses) {
    for (const std::uint32_t index : access.target.reach.objects) own_accesses[index].push_back(&access);
  }
  std::vector<llvm::SmallVector<const llvm::CallInst*, 1>> births(objects.size());
  for (const llvm::CallInst* call : calls_to(Primitive::Declare, *kernel.function))
    births[constant_operand(*call, 0)].push_back(call);
  const llvm::DominatorTree dominators(*kernel.function);
  const auto names_one = [](const Access* access) { return access->target.reach.only_object().has_value(); };
  for (const auto [index, object] : llvm::enumerate(objects)) {
    is_written[index] = births[index].size() == 1 && !pointers.escapes(index) &&
                        llvm::all_of(own_accesses[index], names_one) &&
                        is_written_first(object, *births[index].front(), own_accesses[index], dominators);
  }
  return is_written;
}

}  // namespace kernscope::core::emulator
