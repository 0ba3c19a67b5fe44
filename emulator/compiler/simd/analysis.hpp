#pragma once

#include "emulator/compiler/simd/block_tree.hpp"
#include "emulator/compiler/simd/uniformity.hpp"

namespace kernscope::core::emulator::simd {

/// The operands that are data: not a call's callee.
llvm::iterator_range<const llvm::Use*> inputs_of(const llvm::Instruction& instruction);

/// The bytes between two lanes' copies of a stack variable.
std::uint64_t bytes_for_each_lane(const llvm::AllocaInst& variable);

/// Finds the uniformity of each value of a function in loop form, and so where its lanes part and meet.
class Analysis {
 public:
  struct Premises {
    unsigned width = 1;
    llvm::SmallVector<Uniformity> parameters;  ///< Those left out are uniform.
    /// Whether lanes that read one address do so at the same moment, and so get the same value.
    bool in_lockstep = true;
  };

  Analysis(llvm::Function& function, Premises premises);

  [[nodiscard]] unsigned width() const { return premises_.width; }
  [[nodiscard]] const BlockTree& tree() const { return tree_; }
  [[nodiscard]] Uniformity uniformity_of(const llvm::Value* value) const;
  [[nodiscard]] bool is_uniform(const llvm::Value* value) const { return uniformity_of(value).is_uniform(); }
  [[nodiscard]] bool has_uniform_inputs(const llvm::Instruction& instruction) const;
  [[nodiscard]] bool diverges_at(const llvm::BasicBlock& block) const { return divergent_.contains(&block); }
  [[nodiscard]] Derivation derivation_of(const llvm::Instruction& operation) const;

 private:
  bool visit(const llvm::BasicBlock& block);
  [[nodiscard]] Uniformity find_uniformity(const llvm::Instruction& instruction) const;
  [[nodiscard]] Uniformity uniformity_of_mark(const llvm::CallInst& call) const;
  [[nodiscard]] Uniformity with_known_bits(const llvm::Value* value) const;

  Premises premises_;
  const llvm::DataLayout& layout_;
  BlockTree tree_;
  llvm::DenseMap<const llvm::Value*, Uniformity> uniformities_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> divergent_;
};

/// Whether a HasStride mark can be true.
bool has_stride_asked_for(const llvm::CallInst& question, const Analysis& analysis);

}  // namespace kernscope::core::emulator::simd
