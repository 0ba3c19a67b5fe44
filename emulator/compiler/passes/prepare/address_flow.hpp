#pragma once

#include <vector>

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// What an integer is known to hold.
struct AddressFacts {
  enum class Kind : std::uint8_t {
    Unseen,
    Null,     ///< Zero or never written, which may stand beside either of the next two.
    Number,   ///< Owes nothing to an object's address, unless it came through memory.
    Pointer,  ///< An object's address plus numbers.
    Mixed,    ///< Anything else: adding it to a pointer may lead into another object.
  };
  Kind kind = Kind::Unseen;
  // For a pointer:
  bool narrow = false;
  unsigned spaces = 0;            ///< A bit for each Space.
  llvm::Value* object = nullptr;  ///< Its start, if it is always the same.
  bool in_member = false;         ///< It was derived from a member array, whose start may have low bits set.

  [[nodiscard]] bool is_pointer() const { return kind == Kind::Pointer; }
  bool operator==(const AddressFacts&) const = default;
};

/// Follows objects' addresses through a kernel's integer arithmetic.
class AddressFlow {
 public:
  explicit AddressFlow(const Kernel& kernel);

  [[nodiscard]] AddressFacts facts_of(const llvm::Value* value) const;
  /// The instructions whose results are pointers, definitions before uses.
  [[nodiscard]] const std::vector<llvm::Instruction*>& pointers() const { return pointers_; }

 private:
  [[nodiscard]] AddressFacts derive(llvm::Instruction& instruction) const;
  [[nodiscard]] AddressFacts derive_call(const llvm::CallInst& call) const;
  [[nodiscard]] AddressFacts derive_arithmetic(const llvm::Instruction& operation) const;
  [[nodiscard]] AddressFacts start_of(llvm::Value* object) const;
  [[nodiscard]] AddressFacts computed_from(const llvm::Instruction& instruction) const;

  const Kernel& kernel_;
  llvm::DenseMap<const llvm::Value*, AddressFacts> facts_;
  std::vector<llvm::Instruction*> pointers_;
};

}  // namespace kernscope::core::emulator
