#pragma once

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// A value's never-written bits (see shadow_rules.hpp), and the OriginHandle of some of them.
struct Shadow {
  llvm::Value* bits = nullptr;
  llvm::Value* origin = nullptr;
};

Shadow defined_shadow(llvm::Type* type);

/// Reports `use` at `site` if any bit is set.
void report_if_undefined(const Kernel& kernel, Builder& builder, const Shadow& shadow, std::uint32_t site,
                         BadUse use);

/// Emits the code that keeps memory's definedness in step with accesses. `builder` is on the allowed path.
class ShadowMemory {
 public:
  /// The `written_variables` get no shadow, unless they are doubted before any code is emitted.
  ShadowMemory(Kernel& kernel, std::vector<bool> written_variables)
      : kernel_(kernel), is_defined_variable_(std::move(written_variables)) {}

  /// Never-written bits may be stored there. Returns whether that is news.
  bool doubt(std::uint32_t object);

  /// Whether the access can find never-written bits.
  [[nodiscard]] bool may_find_undefined(const Access& access) const;

  Shadow load(Builder& builder, const Access& access, llvm::Type* type);
  /// A never-written value that goes to global memory is reported as `use`, and then counts as written.
  void store(Builder& builder, const Access& access, const Shadow& value, BadUse use);
  /// Marks the bytes of a fill, or of a copy whose source was refused, as written.
  void fill(Builder& builder, const Access& access);
  void copy(Builder& builder, const Access& destination, const Access& source);

 private:
  [[nodiscard]] bool is_always_defined(std::uint32_t index) const;
  [[nodiscard]] bool needs_no_update(const Access& access) const;

  llvm::Value* lacks_bits(Builder& builder, const Target& target);
  llvm::Value* address(Builder& builder, const Access& access);
  /// Moves `builder` to a path that a wholly written buffer does not take.
  void skip_if_lacking_bits(Builder& builder, const Target& target);
  llvm::Value* unwritten_bits(Builder& builder, const Access& access, llvm::Type* type);
  /// For the source of a copy, which has bits.
  llvm::Value* may_be_undefined(Builder& builder, const Access& source);

  Kernel& kernel_;
  std::vector<bool> is_defined_variable_;
};

}  // namespace kernscope::core::emulator
