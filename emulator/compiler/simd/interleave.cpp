#include "emulator/compiler/simd/interleave.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <numeric>

#include "emulator/compiler/simd/analysis.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator::simd {
namespace {

constexpr std::uint64_t kMaxCopiedWords = 16;
/// Each word of an access becomes an instruction.
constexpr std::uint64_t kMaxWords = 256;
constexpr unsigned kLargestWordBits = 3;

std::uint64_t fixed_length(const llvm::MemIntrinsic& block) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block.getLength());
  return length != nullptr ? length->getZExtValue() : 0;
}

/// LLVM's own analysis gives up at the phis of a loop. `assumed` holds those that are being looked into.
unsigned zero_bits_of(const llvm::Value* value, const llvm::DataLayout& layout,
                      llvm::SmallPtrSetImpl<const llvm::Value*>& assumed) {
  const unsigned known = llvm::computeKnownBits(value, layout).countMinTrailingZeros();
  const auto* source = llvm::dyn_cast<llvm::Instruction>(value);
  const bool merges = llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::AddOperator, llvm::SubOperator>(value);
  if (known >= kLargestWordBits || source == nullptr || !merges) return known;
  unsigned bits = kLargestWordBits;
  if (!assumed.insert(value).second) return bits;
  for (const llvm::Value* operand :
       llvm::drop_begin(source->operand_values(), llvm::isa<llvm::SelectInst>(value) ? 1 : 0))
    bits = std::min(bits, zero_bits_of(operand, layout, assumed));
  return bits;
}

}  // namespace

void expand_copies(llvm::Function& function) {
  for (llvm::MemTransferInst* copy : find_all<llvm::MemTransferInst>(function)) {
    const std::uint64_t size = fixed_length(*copy);
    if (size == 0 || size % 4 != 0 || size / 4 > kMaxCopiedWords) continue;
    Builder builder(copy);
    llvm::Type* words = llvm::FixedVectorType::get(builder.getInt32Ty(), size / 4);
    builder.CreateAlignedStore(builder.CreateAlignedLoad(words, copy->getRawSource(), kUnaligned),
                               copy->getRawDest(), kUnaligned);
    copy->eraseFromParent();
  }
}

std::optional<Interleaving> Interleaving::plan(llvm::AllocaInst& variable) {
  Interleaving result;
  if (!result.add_uses_of(variable, Builder(&variable).getInt64(0))) return std::nullopt;
  const auto fits = [&](const Use& use) {
    llvm::SmallPtrSet<const llvm::Value*, 8> assumed;
    return use.size <= kMaxWords * result.word_size_ &&
           std::uint64_t{1} << std::min(zero_bits_of(use.offset, variable.getDataLayout(), assumed),
                                        kLargestWordBits) >=
               result.word_size_;
  };
  return llvm::all_of(result.uses_, fits) ? std::optional(std::move(result)) : std::nullopt;
}

bool Interleaving::add_uses_of(llvm::Instruction& pointer, llvm::Value* offset) {
  pointers_.push_back(&pointer);
  return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
    auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(use.getUser());
    if (step == nullptr) return add_access(use, offset);
    Builder builder(step);
    return add_uses_of(
        *step, builder.CreateAdd(offset, llvm::emitGEPOffset(&builder, step->getDataLayout(), step, true)));
  });
}

bool Interleaving::add_access(const llvm::Use& pointer, llvm::Value* offset) {
  auto* access = llvm::cast<llvm::Instruction>(pointer.getUser());
  std::uint64_t size = 0;
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(access)) {
    size = llvm::isa<llvm::ConstantInt>(fill->getValue()) ? fixed_length(*fill) : 0;
  } else if (llvm::isa<llvm::LoadInst>(access) ||
             (llvm::isa<llvm::StoreInst>(access) && pointer.getOperandNo() == 1)) {
    llvm::Type* type = llvm::getLoadStoreType(access);
    const unsigned bits = type->getScalarSizeInBits();  // 0 for pointers and aggregates.
    if (bits == 0 || bits % 8 != 0) return false;
    size = bits / 8 * component_count(type);
    word_size_ = std::gcd(word_size_, bits / 8);
  }
  if (size == 0) return false;
  word_size_ = std::gcd(word_size_, size);
  uses_.push_back({access, offset, size});
  return true;
}

void Interleaving::rewrite(const Use& use, llvm::Value* start, llvm::Value* copies) const {
  Builder builder(use.access);
  llvm::Type* word = builder.getIntNTy(8 * word_size_);
  const std::uint64_t count = use.size / word_size_;
  llvm::Type* type = count == 1 ? word : llvm::FixedVectorType::get(word, count);
  llvm::Value* words = llvm::Constant::getNullValue(type);
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(use.access)) {
    const llvm::APInt& byte = llvm::cast<llvm::ConstantInt>(fill->getValue())->getValue();
    words = llvm::ConstantInt::get(type, llvm::APInt::getSplat(8 * word_size_, byte));
  } else if (llvm::isa<llvm::StoreInst>(use.access)) {
    words = builder.CreateBitCast(use.access->getOperand(0), type);
  }
  llvm::Value* first = builder.CreatePtrAdd(start, builder.CreateMul(use.offset, copies));
  for (std::uint64_t index = 0; index < count; ++index) {
    llvm::Value* address =
        builder.CreatePtrAdd(first, builder.CreateMul(copies, builder.getInt64(index * word_size_)));
    llvm::Instruction* made = nullptr;
    if (llvm::isa<llvm::LoadInst>(use.access)) {
      made = builder.CreateAlignedLoad(word, address, kUnaligned);
      words = count == 1 ? made : builder.CreateInsertElement(words, made, index);
    } else {
      made = builder.CreateAlignedStore(count == 1 ? words : builder.CreateExtractElement(words, index),
                                        address, kUnaligned);
    }
    made->copyMetadata(*use.access, llvm::LLVMContext::MD_tbaa);
  }
  if (llvm::isa<llvm::LoadInst>(use.access))
    use.access->replaceAllUsesWith(builder.CreateBitCast(words, use.access->getType()));
}

void Interleaving::apply(llvm::Value* start, llvm::Value* copies) const {
  for (const Use& use : uses_) rewrite(use, start, copies);
  for (const Use& use : uses_) use.access->eraseFromParent();
  for (llvm::Instruction* pointer : llvm::reverse(pointers_)) pointer->eraseFromParent();
}

void interleave_stack(llvm::Function& function, unsigned width) {
  const auto is_in_entry = [](const llvm::AllocaInst& one) { return one.getParent()->isEntryBlock(); };
  for (llvm::AllocaInst* variable : find_all<llvm::AllocaInst>(function, is_in_entry)) {
    const std::optional<Interleaving> plan = Interleaving::plan(*variable);
    if (!plan) continue;
    Builder builder(variable);
    llvm::AllocaInst* shared = builder.CreateAlloca(
        llvm::ArrayType::get(builder.getInt8Ty(), bytes_for_each_lane(*variable) * width));
    shared->setAlignment(llvm::Align(plan->word_size() * width));
    mark_shared(*shared);
    llvm::Value* lane =
        builder.CreateZExt(call_mark(builder, Mark::Lane, {}, builder.getInt32Ty()), builder.getInt64Ty());
    plan->apply(builder.CreatePtrAdd(shared, builder.CreateMul(lane, builder.getInt64(plan->word_size()))),
                builder.getInt64(width));
  }
}

}  // namespace kernscope::core::emulator::simd
