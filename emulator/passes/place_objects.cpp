#include <fmt/format.h>

#include "emulator/passes/passes.hpp"

namespace kernscope::emulator {
namespace {

constexpr std::uint64_t kMaxPrivateBytes = 64 << 20;
/// Beyond this, private objects go to the frame, which is on the heap.
constexpr std::uint64_t kStackBytes = 64 << 10;

void check_private_size(const Kernel& kernel) {
  std::uint64_t total = 0;
  const ObjectInfo* largest = &kernel.layout.objects.front();
  for (const ObjectInfo& object : kernel.layout.objects) {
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

}  // namespace

void place_objects(Kernel& kernel, const Pointers& pointers) {
  KernelLayout& layout = kernel.layout;
  check_private_size(kernel);
  if (layout.objects.size() > kFirstBufferId) {
    throw LimitExceeded(kernel.signature.where,
                        fmt::format("the kernel has more than {} variables", kFirstBufferId));
  }
  std::uint64_t stack_bytes = 0;
  for (const auto [index, object] : llvm::enumerate(layout.objects)) {
    llvm::Value* arena = nullptr;
    Builder& setup = kernel.setup();
    if (object.space == Space::Local && !object.parameter) {
      arena = kernel.state(offsetof(GroupState, local));
      object.arena_offset = layout.local_bytes;
      layout.local_bytes += aligned_size(object.size);
    } else if (object.space != Space::Private) {
      continue;
    } else if (pointers.escapes(index) || stack_bytes + object.size > kStackBytes) {
      arena = kernel.frame();
      object.arena_offset = kernel.reserve_in_frame(object.size, sizeof(std::uint64_t));
    } else {
      stack_bytes += object.size;
      llvm::AllocaInst* variable = setup.CreateAlloca(llvm::ArrayType::get(setup.getInt8Ty(), object.size));
      variable->setAlignment(llvm::Align(16));
      kernel.object_hosts[index] = variable;
      continue;
    }
    kernel.object_hosts[index] = setup.CreatePtrAdd(arena, setup.getInt64(*object.arena_offset));
  }
}

}  // namespace kernscope::emulator
