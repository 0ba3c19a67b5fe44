#include <fmt/format.h>

#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/checks/scope_flags.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxPrivateBytes = 64 << 20;
/// Beyond this, private objects go to the frame, which is on the heap.
constexpr std::uint64_t kStackBytes = 64 << 10;
/// LLVM moves those on the stack to SSA, and takes time in proportion to the whole function for each.
constexpr unsigned kMostOnStack = 256;

void check_private_size(const Kernel& kernel) {
  std::uint64_t total = 0;
  const ObjectInfo* largest = &kernel.tables.objects.front();
  for (const ObjectInfo& object : kernel.tables.objects) {
    if (object.space != Space::Private) continue;
    total = llvm::SaturatingAdd(total, object.size);
    if (object.size > largest->size) largest = &object;
  }
  if (total <= kMaxPrivateBytes) return;
  const Declaration& blamed = largest->declaration;
  throw LimitExceeded(
      blamed.where.file.empty() ? kernel.signature.where : blamed.where,
      fmt::format("a work-item needs {} bytes of private memory, {} of them for '{}', but the limit "
                  "is {}; move it to a global buffer",
                  total, largest->size, blamed.name, kMaxPrivateBytes));
}

struct Placement {
  llvm::Value* address;
  std::optional<std::uint64_t> arena_offset;
};

Placement place(Kernel& kernel, const ObjectInfo& object, bool on_stack) {
  Builder& setup = kernel.setup();
  if (on_stack) {
    llvm::AllocaInst* variable = setup.CreateAlloca(llvm::ArrayType::get(setup.getInt8Ty(), object.size));
    variable->setAlignment(llvm::Align(16));
    return {variable};
  }
  const bool is_local = object.space == Space::Local;
  llvm::Value* arena = is_local ? kernel.state(offsetof(GroupState, local)) : kernel.frame();
  std::uint64_t& local_bytes = kernel.tables.local_bytes;
  const std::uint64_t offset = is_local ? std::exchange(local_bytes, local_bytes + aligned_size(object.size))
                                        : kernel.reserve_in_frame(object.size, sizeof(std::uint64_t));
  return {setup.CreatePtrAdd(arena, setup.getInt64(offset)), offset};
}

}  // namespace

void place_objects(Kernel& kernel, const Pointers& pointers) {
  KernelTables& tables = kernel.tables;
  check_private_size(kernel);
  if (tables.objects.size() > kFirstBufferId) {
    throw LimitExceeded(kernel.signature.where,
                        fmt::format("the kernel has more than {} variables", kFirstBufferId));
  }
  invariant(kernel.object_hosts.size() == tables.objects.size(),
            "each object has an entry for its host address");
  kernel.object_shadows.resize(tables.objects.size());
  std::uint64_t stack_bytes = 0;
  unsigned stacked = 0;
  for (const auto [index, object] : llvm::enumerate(tables.objects)) {
    if (object.space != Space::Private &&
        (object.space != Space::Local || object.parameter || object.is_dynamic_shared))
      continue;
    const bool on_stack = object.space == Space::Private && !pointers.escapes(index) &&
                          stack_bytes + object.size <= kStackBytes && stacked < kMostOnStack;
    if (on_stack) {
      stack_bytes += object.size;
      ++stacked;
    }
    if (object.space == Space::Private && !on_stack) kernel.reserve_in_frame(kScopeFlagBytes, 1);
    const Placement data = place(kernel, object, on_stack);
    kernel.object_hosts[index] = data.address;
    object.arena_offset = data.arena_offset;
    if (!kernel.specialisation.uninit) continue;
    const Placement shadow = place(kernel, object, on_stack);
    kernel.object_shadows[index] = shadow.address;
    object.defined_offset = shadow.arena_offset.value_or(0);
  }
}

}  // namespace kernscope::core::emulator
